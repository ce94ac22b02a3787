// The steps of a conversation's page: which is the current one, and how to get to another.

import { all, count, element } from "./dom.js";

export const steps = all(".step");

/** What lies above this many pixels from the top has been scrolled past. */
export const READING_LINE = 100;

const CONTROLS = "summary, pre, .fields, .copy, .tools a";

/** @type {HTMLElement | undefined} */
let current;

// Tab stops at each prompt, and at the controls of the current step alone.
for (const step of steps) {
  if (!(step instanceof HTMLDetailsElement)) step.tabIndex = step.matches(".prompt") ? 0 : -1;
}
for (const control of all(`main :is(${CONTROLS})`)) control.tabIndex = -1;

for (const run of all(".run")) {
  const failed = all(".failed", run).length;
  const extent = count(all(".step", run).length, "step") + (failed > 0 ? `, ${failed} failed` : "");
  run.firstElementChild?.append(element("span", {}, extent));
}

/** @param {HTMLElement} step */
export function select(step) {
  if (current) {
    current.classList.remove("current");
    for (const control of all(CONTROLS, current)) control.tabIndex = -1;
  }
  current = step;
  step.classList.add("current");
  for (const control of all(CONTROLS, step)) control.removeAttribute("tabindex");
}

/**
 * Opens every fold around an element, and its own.
 * @param {Element | null | undefined} inner
 */
export function unfold(inner) {
  for (let fold = inner?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
}

/**
 * Makes a step the current one, and brings it to the top.
 * @param {HTMLElement} step
 */
export function goTo(step, { isUnfolded = true, takesFocus = true } = {}) {
  unfold(isUnfolded ? step : step.parentElement);
  select(step);
  step.scrollIntoView();
  const target = step instanceof HTMLDetailsElement ? all("summary", step)[0] : step;
  if (takesFocus) target.focus({ preventScroll: true });
}

/**
 * Where an element is in the window. A step in a closed fold is where that fold is.
 * @param {Element} inner
 */
export function boxOf(inner) {
  let shown = inner;
  for (let fold = inner.closest(".run:not([open])"); fold; fold = fold.parentElement?.closest(".run:not([open])") ?? null) {
    shown = fold;
  }
  return shown.getBoundingClientRect();
}

/**
 * How many items at the start pass a test that all later ones fail.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} test
 */
export function partitionPoint(items, test) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The current step, unless the user has scrolled away from it. */
export function currentInView() {
  const box = current && boxOf(current);
  return box && box.bottom > READING_LINE / 2 && box.top < innerHeight ? current : undefined;
}

/**
 * The nearest of `stops` after or before the place that is being read.
 * @param {HTMLElement[]} stops In the page's order.
 * @param {number} direction 1 or -1.
 * @returns {HTMLElement | undefined}
 */
export function neighbour(stops, direction) {
  const from = currentInView();
  const before = partitionPoint(stops, (stop) =>
    from ? (stop.compareDocumentPosition(from) & Node.DOCUMENT_POSITION_FOLLOWING) > 0 : boxOf(stop).top < READING_LINE / 2,
  );
  if (direction < 0) return stops[before - 1];
  return stops[from && stops[before] === from ? before + 1 : before];
}
