// Makes the list's items, each with an excerpt and a link to the step that it is from.

import { passageAt, rows } from "./data.js";
import { element } from "./dom.js";
import { bestWord } from "./search.js";
import { findMatches, matchedWords, withMarks, wordsOf } from "./words.js";

/** @import { Row } from "./data.js" */
/** @import { Hit } from "./search.js" */
/** @import { Phrase } from "./words.js" */

/** An excerpt has so many characters before its match, and in all. */
const LEAD_CHARS = 60;
const EXCERPT_CHARS = 210;

const folderName = (/** @type {string} */ path) => path.split(/[/\\]/).findLast(Boolean) ?? path;
const folders = [...new Set(rows.map((row) => row.project))];
const folderNames = folders.map(folderName);
const projectNames = new Map(
  folderNames.map((name, index) => {
    const isShared = folderNames.indexOf(name) !== folderNames.lastIndexOf(name);
    return [folders[index], isShared ? folders[index] : name];
  }),
);

/**
 * The name of a row's project, or its whole path if another has that name.
 * @param {Row} row
 */
export function projectOf(row) {
  return projectNames.get(row.project) ?? "";
}

/**
 * @param {Hit} hit
 * @param {Phrase[]} phrases
 * @param {URLSearchParams} state What the page needs to mark the words, and to come back.
 */
export async function makeItem(hit, phrases, state) {
  const { row } = hit;
  const titleWords = wordsOf(row.title);
  const title = withMarks(row.title, matchedWords(titleWords, findMatches(phrases, titleWords)));
  const link = element(
    "a",
    { href: encodeURIComponent(row.file) + (state.size > 0 ? `?${state}` : "") },
    element("strong", { dir: "auto" }, ...title),
    element("time", {}, row.time.slice(0, 10)),
    element("span", { className: "about" }, [row.agent, projectOf(row), row.extent].filter(Boolean).join(" · ")),
  );
  link.dataset.file = row.file;

  const word = bestWord(hit, phrases);
  // A result is still of use without its excerpt.
  const passage = word === undefined ? undefined : await passageAt(row, word).catch(() => undefined);
  if (word !== undefined && passage) {
    const [first, step, label, text] = passage;
    if (step !== null) link.hash = `step-${step}`;
    const pieces = excerpt(text, word - first, phrases);
    link.append(element("p", { className: "excerpt", dir: "auto" }, element("b", {}, label), " ", ...pieces));
  }
  return element("li", {}, link);
}

/**
 * @param {string} text
 * @param {number} number Of the word that it is to show.
 * @param {Phrase[]} phrases
 */
function excerpt(text, number, phrases) {
  const words = wordsOf(text);
  const start = (words[number]?.start ?? 0) - LEAD_CHARS;
  const end = Math.max(start, 0) + EXCERPT_CHARS;
  const shown = words.filter((word, index) => index === number || (word.start >= start && word.end <= end));
  const from = start > 0 ? shown[0].start : 0;
  const to = end < text.length ? (shown.at(-1)?.end ?? end) : text.length;
  const marked = matchedWords(shown, findMatches(phrases, shown));
  return [from > 0 ? "…" : "", ...withMarks(text, marked, from, to), to < text.length ? "…" : ""];
}
