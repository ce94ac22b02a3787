// Reads the list's rows and the search index. `src/html/search.rs` describes its files.

import { element, one } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {string} file
 * @property {string} title
 * @property {string} agent
 * @property {string} project
 * @property {string} time
 * @property {string} extent
 * @property {number} prompts
 * @property {Record<string, number>} days
 * @property {{words: number, chunks: number[]}} text
 */

/** @typedef {[first: number, step: number | null, label: string, text: string]} Passage */

const SHARDS = 127;
const SHARD_LETTERS = 3;
/** So many files stay in memory. */
const CACHED_FILES = 60;

/** @type {Row[]} The newest first. */
export const rows = JSON.parse(one("#rows", HTMLScriptElement).text);
export const dataFolder = one("main", HTMLElement).dataset.folder;

/** @type {Map<string, Promise<unknown[]>>} */
const files = new Map();
/** @type {WeakMap<object, unknown[]>} */
const linesOf = new WeakMap();
Object.assign(window, {
  eddy: (/** @type {unknown} */ line) => linesOf.get(document.currentScript ?? {})?.push(line),
});

/** @param {string} name */
function load(name) {
  const file =
    files.get(name) ??
    new Promise((resolve, reject) => {
      const script = element("script", { src: `${dataFolder}/${name}.js` });
      /** @type {unknown[]} */
      const lines = [];
      linesOf.set(script, lines);
      script.onload = () => resolve(lines);
      script.onerror = () => reject(new Error(`Cannot load ${script.src}`));
      document.head.append(script);
      script.remove();
    });
  // A map keeps its order, so the file that was used longest ago comes first.
  files.delete(name);
  files.set(name, file);
  if (files.size > CACHED_FILES) files.delete([...files.keys()][0]);
  return file;
}

/** @param {string} term */
function shardOf(term) {
  const letters = [...term].slice(0, SHARD_LETTERS);
  return letters.reduce((hash, letter) => (hash * 31 + (letter.codePointAt(0) ?? 0)) % SHARDS, 0);
}

/** @param {number} shard */
function loadShard(shard) {
  return /** @type {Promise<[key: string, postings: string][]>} */ (load(`terms-${shard}`));
}

/**
 * Where any of the terms stand: each conversation's key, with its places in rising order.
 * @param {Set<string>} terms
 */
export async function placesOf(terms) {
  const shards = await Promise.all([...new Set([...terms].map(shardOf))].map(loadShard));
  const pattern = new RegExp(` (?:${[...terms].join("|")}),([^ ]+)`, "g");
  /** @type {Map<string, number[]>} */
  const found = new Map();
  for (const [key, postings] of shards.flat()) {
    for (const [, digits] of postings.matchAll(pattern)) {
      const places = found.get(key) ?? [];
      found.set(key, places);
      let [place, unit] = [0, 1];
      for (let index = 0; index < digits.length; index++) {
        const code = digits.charCodeAt(index);
        const isLast = code < 94;
        place += (code - (isLast ? 48 : 94)) * unit;
        unit = isLast ? 1 : unit * 32;
        if (isLast) places.push(place);
      }
    }
  }
  for (const places of found.values()) places.sort((a, b) => a - b);
  return found;
}

/**
 * The term that begins so and is in the most chunks of text.
 * @param {string} start
 */
export async function commonestCompletion(start) {
  if ([...start].length < SHARD_LETTERS) return undefined;
  const pattern = new RegExp(` (${start}[^,]*),`, "g");
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const [, postings] of await loadShard(shardOf(start))) {
    for (const [, term] of postings.matchAll(pattern)) counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

/**
 * The passage that holds the word of this number.
 * @param {Row} row
 * @param {number} word
 */
export async function passageAt(row, word) {
  const chunk = row.text.chunks.findLastIndex((first) => first <= word);
  const passages = /** @type {Passage[]} */ (await load(`text-${row.key}-${chunk}`));
  return passages.findLast(([first]) => first <= word);
}
