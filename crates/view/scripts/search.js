// Ranks the conversations that hold every phrase of a query.

import { commonestCompletion, placesOf, rows } from "./data.js";
import { bestMatch, parseQuery, wordsOf } from "./words.js";

/** @import { Row } from "./data.js" */
/** @import { Phrase } from "./words.js" */

/**
 * A conversation, with the places of each phrase in it.
 * @typedef {{row: Row, score: number, places: number[][]}} Hit
 */

/**
 * `query` is what was searched for, which may be more than was typed.
 * @typedef {{query: string, phrases: Phrase[], hits: Hit[]}} Found
 */

/** What a match counts in a title, a prompt, the agent's work and the details. */
const FIELD_WEIGHTS = [8, 3, 1, 0.1];
/** A place is a word's number times this, plus its field. */
const FIELDS = FIELD_WEIGHTS.length;
/** BM25's two constants. */
const SATURATION = 3;
const LENGTH_WEIGHT = 0.3;
/** Two neighbours in a query count again where they are neighbours, and where they are this near. */
const NEAR_DISTANCE = 8;

const meanWords = rows.reduce((sum, row) => sum + row.text.words, 0) / rows.length;

/**
 * A last word that no conversation holds is taken to be half typed.
 * @param {string} query
 * @returns {Promise<Found>} The best hit first.
 */
export async function search(query) {
  const phrases = parseQuery(query);
  const postings = await Promise.all(phrases.map(placesOfPhrase));
  const last = wordsOf(query).at(-1);
  if (postings.at(-1)?.size === 0 && last?.end === query.length) {
    const isKnown = (await placesOf(new Set([last.term]))).size > 0;
    const completion = isKnown ? undefined : await commonestCompletion(last.term);
    if (completion) return search(query.slice(0, last.start) + completion);
  }
  const hits = rows
    .filter(({ key }) => postings.every((found) => found.has(key)))
    .map((row) => ({ row, score: 0, places: postings.map((found) => found.get(row.key) ?? []) }));
  for (const [index, found] of postings.entries()) {
    addScores(hits, hits.map(({ places }) => places[index]), found.size);
    if (index === 0) continue;
    const length = phrases[index - 1].length;
    for (const [least, most] of [[length, length], [-NEAR_DISTANCE, NEAR_DISTANCE + length]]) {
      const pairs = hits.map(({ places }) => followed(places[index - 1], places[index], least, most));
      addScores(hits, pairs, pairs.filter((places) => places.length > 0).length);
    }
  }
  return { query, phrases, hits: hits.sort((a, b) => b.score - a.score) };
}

/**
 * The number of the word at which a hit is best shown. The title is in view anyway.
 * @param {Hit} hit
 * @param {Phrase[]} phrases
 */
export function bestWord(hit, phrases) {
  const matches = hit.places.flatMap((places, phrase) =>
    places.map((place) => {
      const from = Math.floor(place / FIELDS);
      return { phrase, from, to: from + phrases[phrase].length, field: place % FIELDS };
    }),
  );
  const below = matches.filter(({ field }) => field > 0).sort((a, b) => a.from - b.from);
  return below.length > 0 ? bestMatch(below, ({ field }) => 1 / (field + 1)).from : undefined;
}

/** @param {Phrase} phrase */
async function placesOfPhrase(phrase) {
  const [found, ...later] = await Promise.all(phrase.map(placesOf));
  for (const [index, next] of later.entries()) {
    for (const [key, places] of found) {
      const kept = followed(places, next.get(key) ?? [], index + 1, index + 1);
      if (kept.length > 0) found.set(key, kept);
      else found.delete(key);
    }
  }
  return found;
}

/**
 * The places that have one of the `others` between `least` and `most` words after them.
 * @param {number[]} places
 * @param {number[]} others
 * @param {number} least
 * @param {number} most
 */
function followed(places, others, least, most) {
  let next = 0;
  return places.filter((place) => {
    while (others[next] < place + least * FIELDS) next++;
    return others[next] <= place + most * FIELDS;
  });
}

/**
 * Adds the BM25 score of something that so many `conversations` hold.
 * @param {Hit[]} hits
 * @param {number[][]} placesByHit
 * @param {number} conversations
 */
function addScores(hits, placesByHit, conversations) {
  const idf = Math.log(1 + (rows.length - conversations + 0.5) / (conversations + 0.5));
  for (const [index, hit] of hits.entries()) {
    const frequency = placesByHit[index].reduce((sum, place) => sum + FIELD_WEIGHTS[place % FIELDS], 0);
    const length = 1 - LENGTH_WEIGHT + (LENGTH_WEIGHT * hit.row.text.words) / meanWords;
    hit.score += (idf * frequency) / (frequency + SATURATION * length);
  }
}
