// Finds a query in a conversation's steps, folded ones too, and marks its words.

import { all, one } from "./dom.js";
import { goTo, neighbour, steps, unfold } from "./steps.js";
import { bestMatch, findMatches, fold, matchedWords, parseQuery, withMarks, wordsOf } from "./words.js";

/** @import { Phrase } from "./words.js" */

/** Labels, and a command's line, which its step repeats. */
const NOT_HISTORY = ".mark, .changes, :is(summary, .line) > b, .rest > summary, .command > summary";

/** @type {Phrase[]} */
let phrases = [];
/** @type {HTMLElement[]} The steps that the next and the previous match are among. */
let stops = [];
/** @type {Map<Element, Element | undefined>} The steps that have marks, each with its best one. */
const marked = new Map();
/** @type {string[]} */
let foldedTexts = [];

// A long page has too many matches to mark at once.
const marker = new IntersectionObserver((entries) => {
  for (const entry of entries) if (entry.isIntersecting) markWords(entry.target);
}, { rootMargin: "100%" });

/**
 * The stops are the steps with the most of the query's phrases.
 * @param {string} query
 * @param {HTMLElement} [linked] A step that is a stop if it has any.
 */
export function setQuery(query, linked) {
  marker.disconnect();
  for (const step of marked.keys()) {
    for (const mark of all("mark", step)) mark.replaceWith(mark.textContent);
    step.normalize();
  }
  marked.clear();
  phrases = parseQuery(query);
  if (phrases.length > 0 && foldedTexts.length === 0) foldedTexts = steps.map((step) => fold(step.textContent));

  // Splitting a step into words is slow, so one that lacks the letters of a match is passed over.
  const patterns = phrases.map((phrase) => phrase.map((terms) => new RegExp([...terms].join("|"))));
  const counts = steps.map((step, index) => {
    if (!patterns.some((phrase) => phrase.every((pattern) => pattern.test(foldedTexts[index])))) return 0;
    return new Set(findMatches(phrases, wordsIn(step)).map((match) => match.phrase)).size;
  });
  const most = counts.reduce((a, b) => Math.max(a, b), 1);
  stops = steps.filter((step, index) => counts[index] >= (step === linked ? 1 : most));
  for (const [index, step] of steps.entries()) if (counts[index] > 0) marker.observe(step);
  showCount(-1);
}

/**
 * Goes to a step, and to its best match if it has one.
 * @param {HTMLElement} step
 */
export function goToMatch(step, takesFocus = true) {
  goTo(step, { takesFocus });
  const mark = markWords(step);
  unfold(mark);
  mark?.scrollIntoView({ block: "nearest", inline: "nearest" });
  if (mark && mark.getBoundingClientRect().top > innerHeight * 0.7) mark.scrollIntoView({ block: "center" });
  showCount(stops.indexOf(step));
}

/**
 * After the last match comes the first.
 * @param {number} direction
 */
export function nextMatch(direction, takesFocus = true) {
  const stop = neighbour(stops, direction) ?? stops.at(direction > 0 ? 0 : -1);
  if (stop) goToMatch(stop, takesFocus);
}

/** @param {number} place */
function showCount(place) {
  const text = stops.length === 0 ? "In no step" : `${place < 0 ? "–" : place + 1} of ${stops.length}`;
  one("output", HTMLOutputElement).value = phrases.length > 0 ? text : "";
  for (const button of all(".find button")) button.hidden = stops.length === 0;
}

/** @param {Element} step */
function wordsIn(step) {
  const walker = document.createTreeWalker(step, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, (node) =>
    node instanceof Element && node.matches(NOT_HISTORY) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_ACCEPT,
  );
  const words = [];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (!(node instanceof Text)) continue;
    for (const { term, start, end } of wordsOf(node.data)) words.push({ term, start, end, node });
  }
  return words;
}

/**
 * @param {Element} step
 * @returns {Element | undefined} The mark of the best match.
 */
function markWords(step) {
  if (marked.has(step) || phrases.length === 0) return marked.get(step);
  const words = wordsIn(step);
  const matches = findMatches(phrases, words);
  const best = matches.length > 0 ? words[bestMatch(matches).from] : undefined;
  marked.set(step, undefined);
  for (const [node, own] of Map.groupBy(matchedWords(words, matches), (word) => word.node)) {
    const pieces = withMarks(node.data, own);
    let end = 0;
    for (const piece of pieces) {
      const start = end;
      end += (typeof piece === "string" ? piece : piece.textContent).length;
      const isBest = best?.node === node && start <= best.start && best.start < end;
      if (isBest && typeof piece !== "string") marked.set(step, piece);
      node.before(piece);
    }
    node.remove();
  }
  return marked.get(step);
}
