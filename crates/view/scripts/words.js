// Splits texts and queries into words, and finds a query in a text.
// `src/html/tokenizer.rs` must give the same terms.

/** @typedef {{term: string, start: number, end: number}} Word */

/**
 * Words that must follow each other. Each is a set of the terms that it stands for.
 * @typedef {Set<string>[]} Phrase
 */

/**
 * Where a text holds the phrase of this number, from one word up to another.
 * @typedef {{phrase: number, from: number, to: number}} Match
 */

const UNSPACED = String.raw`[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\u{20000}-\u{3ffff}]`;
const WORD_PART = String.raw`[\p{Alphabetic}\p{N}\p{M}]`;
const WORD = new RegExp(
  String.raw`(?=[\p{Alphabetic}\p{N}])(?:${UNSPACED}\p{M}*|(?:(?!${UNSPACED})${WORD_PART})+)`,
  "gu",
);
const ACCENT = /[\u0300-\u036f]|[\ufe00-\ufe0f]/g;

/** So many words apart, two matches are still shown together. */
const NEAR_WORDS = 20;

/**
 * Lower case, without accents.
 * @param {string} text
 */
export function fold(text) {
  return text.normalize("NFKD").replace(ACCENT, "").toLowerCase();
}

/**
 * @param {string} text
 * @returns {Word[]}
 */
export function wordsOf(text) {
  return Array.from(text.matchAll(WORD), ({ 0: word, index }) => ({
    term: /^\w+$/.test(word) ? word.toLowerCase() : fold(word).replace(/[^\p{Alphabetic}\p{N}\p{M}]/gu, ""),
    start: index,
    end: index + word.length,
  }));
}

/**
 * What stands in quotes is one phrase of exact words. So is `rate_limit`, but in any of its forms.
 * @param {string} query
 * @returns {Phrase[]}
 */
export function parseQuery(query) {
  const phrases = Array.from(query.matchAll(/["“„]([^"“”]*)["“”]?|[^\s"“”„,，、]+/g), ([piece, quoted]) =>
    wordsOf(piece).map(({ term }) => new Set(quoted === undefined ? formsOf(term) : [term])),
  );
  return phrases.filter((phrase) => phrase.length > 0);
}

/**
 * A term, and then its regular English forms: limit, limits, limited, limiting.
 * @param {string} term
 */
function formsOf(term) {
  if (!/^[a-z]{3,}$/.test(term)) return [term];
  const stem = /^(?=...+(?:ed|ing)$)(.*[aeiouy].*)(?:ed|ing)$/.exec(term)?.[1] ?? "";
  const bases = [
    term,
    term.replace(/ie[sd]$/, "y"),
    term.replace(/(ss|x|ch|sh)es$|([^s])s$/, "$1$2"),
    ...(stem.length > 2 ? [stem, `${stem}e`, stem.replace(/(.)\1$/, "$1")] : []),
  ];
  const inflect = (/** @type {string} */ base) => {
    const [start, last] = [base.slice(0, -1), base.slice(-1)];
    if (last === "e") return [base, `${base}s`, `${base}d`, `${start}ing`];
    if (/[^aeiou]y$/.test(base)) return [base, `${start}ies`, `${start}ied`, `${base}ing`];
    const plural = /[sxh]$/.test(base) ? "es" : "s";
    return ["", "s", plural, "ed", "ing", `${last}ed`, `${last}ing`].map((ending) => base + ending);
  };
  return bases.filter((base) => base.length > 2).flatMap(inflect);
}

/**
 * @param {Phrase[]} phrases
 * @param {Word[]} words
 * @returns {Match[]} In the order of the text.
 */
export function findMatches(phrases, words) {
  const matches = [];
  for (let from = 0; from < words.length; from++) {
    for (const [phrase, parts] of phrases.entries()) {
      if (parts.every((terms, offset) => terms.has(words[from + offset]?.term))) {
        matches.push({ phrase, from, to: from + parts.length });
      }
    }
  }
  return matches;
}

/**
 * The match that begins the best run: one with many of the phrases, side by side in their order.
 * @template {Match} T
 * @param {T[]} matches In the order of the text. There must be one.
 * @param {(match: T) => number} [bonus] Decides between runs that are as good. It is below 1.
 */
export function bestMatch(matches, bonus = () => 0) {
  let [best, bestScore] = [matches[0], 0];
  for (const [index, first] of matches.entries()) {
    const seen = [first.phrase];
    let score = 2 + bonus(first);
    for (let next = index + 1; matches[next]?.from <= first.to + NEAR_WORDS; next++) {
      const [last, match] = [matches[next - 1], matches[next]];
      if (seen.includes(match.phrase)) continue;
      seen.push(match.phrase);
      score += match.from === last.to && match.phrase === last.phrase + 1 ? 3 : 2;
    }
    if (score > bestScore) [best, bestScore] = [first, score];
  }
  return best;
}

/**
 * A piece of a text, with the words that matched in `<mark>` elements.
 * @param {string} text
 * @param {Word[]} marked Words of that piece, in order.
 * @returns {(HTMLElement | string)[]}
 */
export function withMarks(text, marked, start = 0, end = text.length) {
  /** @type {(HTMLElement | string)[]} */
  const pieces = [];
  let place = start;
  for (const word of marked) {
    const [gap, last] = [text.slice(place, word.start), pieces.at(-1)];
    if (last instanceof HTMLElement && gap.length < 2) {
      last.textContent += text.slice(place, word.end);
    } else {
      const mark = document.createElement("mark");
      mark.textContent = text.slice(word.start, word.end);
      pieces.push(gap, mark);
    }
    place = word.end;
  }
  return [...pieces, text.slice(place, end)];
}

/**
 * The words that lie in any of the matches.
 * @template {Word} T
 * @param {T[]} words
 * @param {Match[]} matches
 */
export function matchedWords(words, matches) {
  return [...new Set(matches.flatMap(({ from, to }) => words.slice(from, to)))];
}
