// The list of conversations. Its query and filters are kept in the address, after the `#`.

import { drawChart, isWithin } from "./chart.js";
import { dataFolder, rows } from "./data.js";
import { all, bindKeys, count, element, one } from "./dom.js";
import { makeItem, projectOf } from "./results.js";
import { search } from "./search.js";
import { findMatches, parseQuery, wordsOf } from "./words.js";

/** @import { Row } from "./data.js" */
/** @import { Found } from "./search.js" */

/** So many items are made at a time. One with an excerpt loads a file. */
const BATCH_ROWS = 100;
const BATCH_HITS = 15;

const box = one("input", HTMLInputElement);
const [projects, agents, times, order] = ["project", "agent", "time", "sort"].map((name) =>
  one(`[name=${name}]`, HTMLSelectElement),
);
const controls = [box, projects, agents, times, order];
const list = one(".list", HTMLElement);
const more = one("#more", HTMLElement);
const note = one("#note", HTMLElement);

/** Makes the next items of what is listed now. */
let showMore = async () => {};
/** Counts the updates, so that a slow one can tell that it is out of date. */
let updates = 0;

/** @param {Row} row */
function datesOf(row) {
  const dates = Object.keys(row.days);
  return dates.length > 0 ? dates : [row.time.slice(0, 10)];
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} values
 */
function addOptions(select, values) {
  const known = new Set(Array.from(select.options, (option) => option.value));
  for (const value of new Set(values)) {
    if (!known.has(value)) select.append(element("option", { value }, value.replace("..", " to ")));
  }
}

function currentState() {
  return new URLSearchParams(controls.filter(({ value }) => value).map(({ name, value }) => [name, value]));
}

function readAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const control of controls) {
    const value = state.get(control.name) ?? "";
    if (control instanceof HTMLSelectElement) addOptions(control, [value]);
    control.value = value;
  }
  update(state.get("from"));
}

function onChange() {
  history.replaceState(null, "", `#${currentState()}`);
  update(null);
}

/**
 * @param {string} query
 * @returns {Promise<Found & {note: string}>}
 */
async function find(query) {
  const phrases = parseQuery(query);
  const unranked = (/** @type {Row} */ row) => ({ row, score: 0, places: [] });
  if (phrases.length === 0) return { query: "", phrases, hits: rows.map(unranked), note: "" };
  try {
    const found = await search(query);
    return { ...found, note: found.query === query ? "" : `Showing results for ${found.query}` };
  } catch {
    const hasAll = (/** @type {Row} */ row) => phrases.every((phrase) => findMatches([phrase], wordsOf(row.title)).length);
    const note = `Only titles were searched: the folder ${dataFolder} cannot be read beside this page.`;
    return { query, phrases, hits: rows.filter(hasAll).map(unranked), note };
  }
}

/** @param {string | null} from The file that the user comes back from. */
async function update(from) {
  const turn = ++updates;
  list.ariaBusy = "true";
  const found = await find(box.value);
  if (turn !== updates) return;

  const anyTime = found.hits.filter(
    ({ row }) => [projectOf(row), ""].includes(projects.value) && [row.agent, ""].includes(agents.value),
  );
  const hits = anyTime.filter(({ row }) => !times.value || datesOf(row).some((date) => isWithin(date, times.value)));
  if (order.value) hits.sort((a, b) => b.row.time.localeCompare(a.row.time));

  const state = currentState();
  if (found.query) state.set("q", found.query);
  const batch = found.query ? BATCH_HITS : BATCH_ROWS;
  const makeItems = (/** @type {number} */ start, /** @type {number} */ end) =>
    Promise.all(hits.slice(start, end).map((hit) => makeItem(hit, found.phrases, state)));
  const place = hits.findIndex(({ row }) => row.file === from);
  const items = await makeItems(0, Math.max(place, 0) + batch);
  if (turn !== updates) return;

  list.replaceChildren(...items);
  list.ariaBusy = "false";
  showMore = async () => {
    const start = list.children.length;
    const later = await makeItems(start, start + batch);
    if (turn !== updates || start !== list.children.length) return;
    list.append(...later);
    watchEnd(hits.length);
  };
  watchEnd(hits.length);
  drawChart(anyTime.map(({ row }) => row), times.value, chooseTime);
  describe(hits.map(({ row }) => row), found);
  if (place < 0) return scrollTo(0, 0);
  items[place].scrollIntoView({ block: "center" });
  all("a", items[place])[0].focus();
}

/**
 * @param {Row[]} shown
 * @param {Found & {note: string}} found
 */
function describe(shown, found) {
  const isNarrowed = currentState().size > 0;
  const total = count(rows.length, "conversation");
  const prompts = count(rows.reduce((sum, row) => sum + row.prompts, 0), "prompt");
  one("output", HTMLOutputElement).value = isNarrowed ? `${shown.length.toLocaleString("en")} of ${total}` : `${total} · ${prompts}`;
  one("#clear", HTMLElement).hidden = !isNarrowed;
  order.hidden = !found.query;
  for (const select of [projects, agents, times]) select.classList.toggle("set", select.value !== "");
  const none = found.hits.length > 0 ? "The filters leave no conversation." : "No conversation has all of these words.";
  note.textContent = [found.note, shown.length > 0 ? "" : none].filter(Boolean).join(" — ");
  note.hidden = !note.textContent;
}

/** @param {string} time */
function chooseTime(time) {
  addOptions(times, [time]);
  times.value = time;
  onChange();
}

const endWatcher = new IntersectionObserver((entries) => {
  if (entries.some((entry) => entry.isIntersecting)) showMore();
}, { rootMargin: "400px" });

/** @param {number} total */
function watchEnd(total) {
  more.hidden = list.children.length >= total;
  // Observing afresh reports an end that is still in view.
  endWatcher.disconnect();
  endWatcher.observe(more);
}

/** @param {number} direction */
function moveFocus(direction) {
  const links = all("a", list);
  (links[links.findIndex((link) => link === document.activeElement) + direction] ?? (direction < 0 ? box : null))?.focus();
}

const byName = new Intl.Collator().compare;
addOptions(projects, rows.map(projectOf).sort(byName));
addOptions(agents, rows.map((row) => row.agent).sort(byName));
addOptions(times, rows.flatMap(datesOf).map((date) => date.slice(0, 7)).sort().reverse());

box.addEventListener("input", onChange);
for (const select of [projects, agents, times, order]) select.addEventListener("change", onChange);
box.addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
  event.preventDefault();
  moveFocus(1);
});
list.addEventListener("keydown", (event) => {
  if (!["ArrowDown", "ArrowUp"].includes(event.key)) return;
  event.preventDefault();
  moveFocus(event.key === "ArrowDown" ? 1 : -1);
});
// The browser's own way back then leads to the same item.
list.addEventListener("click", (event) => {
  const file = event.target instanceof Element && event.target.closest("a")?.dataset.file;
  if (file) history.replaceState(null, "", `#${new URLSearchParams([...currentState(), ["from", file]])}`);
});
more.addEventListener("click", () => showMore());
bindKeys({ "/": () => box.focus(), j: () => moveFocus(1), k: () => moveFocus(-1) });
addEventListener("hashchange", readAddress);
history.scrollRestoration = "manual";
readAddress();
