// A conversation's page: its header, outline and keys. The list's state comes after the `?`.

import { announce, copyLink, copyStep, copyText } from "./copy.js";
import { all, bindKeys, element, one } from "./dom.js";
import { goToMatch, nextMatch, setQuery } from "./find.js";
import { READING_LINE, boxOf, currentInView, goTo, neighbour, partitionPoint, select, steps } from "./steps.js";

/** The page is searched when the typing has paused for so long. */
const TYPING_MILLISECONDS = 150;

const main = one("main", HTMLElement);
const box = one(".find input", HTMLInputElement);
const back = one("#back", HTMLAnchorElement);
const outline = one("nav", HTMLElement);
const outlineButton = one("#show-outline", HTMLElement);
const help = one("dialog", HTMLDialogElement);

const stepAt = (/** @type {string | null} */ hash) => document.getElementById(hash?.slice(1) ?? "")?.closest(".step");
const turnLinks = all("a", outline);
const turns = /** @type {HTMLElement[]} */ (turnLinks.map((link) => stepAt(link.getAttribute("href"))));
const failures = all(".step.failed");

function linkedStep() {
  const step = stepAt(location.hash);
  return step instanceof HTMLElement ? step : undefined;
}

/**
 * @param {HTMLElement[]} stops
 * @param {number} direction
 * @param {string} name
 */
function move(stops, direction, name) {
  const stop = neighbour(stops, direction);
  if (stop) goTo(stop, { isUnfolded: stops !== steps });
  else announce(`No ${direction > 0 ? "later" : "earlier"} ${name}`);
}

/** @param {(step: HTMLElement) => void} action */
function withCurrent(action) {
  const step = currentInView() ?? neighbour(steps, 1);
  if (!step) return;
  select(step);
  action(step);
}

function toggleAll() {
  const place = currentInView() ?? neighbour(steps, 1);
  const opens = main.querySelector("details:not([open])") !== null;
  for (const fold of all("details", main)) fold.toggleAttribute("open", opens);
  if (place) scrollBy(0, boxOf(place).top - READING_LINE);
}

/** @param {boolean} isShown */
function showOutline(isShown) {
  outline.classList.toggle("shown", isShown);
  outlineButton.ariaExpanded = String(isShown);
  if (isShown) all("[aria-current]", outline)[0]?.focus();
}

/** Marks the turn that is being read. It alone is a stop of Tab, and arrow keys reach the others. */
function followInOutline() {
  const step = currentInView();
  const line = Math.max(READING_LINE, step ? boxOf(step).top + 1 : 0);
  const link = turnLinks[Math.max(partitionPoint(turns, (turn) => boxOf(turn).top < line) - 1, 0)];
  const [last] = all("[aria-current]", outline);
  if (!link || link === last) return;
  if (last) Object.assign(last, { ariaCurrent: null, tabIndex: -1 });
  Object.assign(link, { ariaCurrent: "step", tabIndex: 0 });
  const top = link.offsetTop - outline.scrollTop;
  if (top < 0 || top + link.offsetHeight > outline.clientHeight) outline.scrollTop = link.offsetTop - outline.clientHeight / 2;
}

const state = new URLSearchParams(location.search);
box.value = state.get("q") ?? "";
state.set("from", decodeURIComponent(location.pathname.split("/").at(-1) ?? ""));
back.hash = `${state}`;

let typingTimer = 0;
function findTyped() {
  clearTimeout(typingTimer);
  typingTimer = 0;
  setQuery(box.value);
  nextMatch(1, false);
}
box.addEventListener("input", () => {
  clearTimeout(typingTimer);
  typingTimer = window.setTimeout(findTyped, TYPING_MILLISECONDS);
});
box.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && typingTimer) findTyped();
  else if (event.key === "Enter") nextMatch(event.shiftKey ? -1 : 1, false);
  if (event.key === "Escape") {
    event.preventDefault();
    box.blur();
  }
});
one("#next", HTMLElement).onclick = () => nextMatch(1, false);
one("#previous", HTMLElement).onclick = () => nextMatch(-1, false);
one("#show-keys", HTMLElement).onclick = () => help.showModal();
one("dialog button", HTMLElement).onclick = () => help.close();
outlineButton.onclick = () => showOutline(!outline.matches(".shown"));

for (const link of turnLinks) link.tabIndex = -1;
outline.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey) return;
  // The browser's way back is to lead to the list, not through every turn.
  event.preventDefault();
  history.replaceState(null, "", link.hash);
  showOutline(false);
  goTo(turns[turnLinks.indexOf(link)]);
});
outline.addEventListener("keydown", (event) => {
  if (!["ArrowDown", "ArrowUp"].includes(event.key)) return;
  event.preventDefault();
  turnLinks[turnLinks.findIndex((link) => link === event.target) + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
});

for (const block of all(".prose pre")) block.append(element("button", { className: "copy", tabIndex: -1 }));
main.addEventListener("focusin", (event) => {
  const step = event.target instanceof Element && event.target.closest(".step");
  // A click selects when it ends, since selecting can move what is under the pointer.
  if (step instanceof HTMLElement && !step.matches(":active")) select(step);
});
main.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const [step, control] = [event.target.closest(".step"), event.target.closest(".copy, .tools a")];
  if (!(step instanceof HTMLElement)) return;
  select(step);
  if (!control || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (control.matches("a")) copyLink(step);
  else if (control.matches("pre > *")) copyText(control.parentElement?.textContent.trimEnd() ?? "", "Code");
  else copyStep(step);
});

bindKeys({
  j: () => move(turns, 1, "turn"),
  k: () => move(turns, -1, "turn"),
  J: () => move(steps, 1, "step"),
  K: () => move(steps, -1, "step"),
  f: () => move(failures, 1, "failure"),
  F: () => move(failures, -1, "failure"),
  n: () => nextMatch(1),
  N: () => nextMatch(-1),
  c: () => withCurrent(copyStep),
  l: () => withCurrent(copyLink),
  e: toggleAll,
  o: () => showOutline(true),
  u: () => back.click(),
  Escape: () => showOutline(false),
  "/": () => {
    box.focus();
    box.select();
  },
  "?": () => help.showModal(),
});

addEventListener("scroll", followInOutline, { passive: true });
addEventListener("hashchange", () => {
  const step = linkedStep();
  if (step) goToMatch(step);
});

const linked = linkedStep();
setQuery(box.value, linked);
if (linked) {
  goToMatch(linked);
  // A browser may scroll to the top of the step until the page has loaded.
  const returnToMatch = () => {
    if (linked.matches(".current")) goToMatch(linked, false);
  };
  addEventListener("load", () => requestAnimationFrame(returnToMatch));
}
followInOutline();
