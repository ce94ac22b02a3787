// Copies a step, a block of code, or a link to a step.

import { all, one } from "./dom.js";

const TOAST_MILLISECONDS = 2000;

const toast = one("#toast", HTMLElement);
let toastTimer = 0;

/** @param {string} message */
export function announce(message) {
  toast.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => (toast.textContent = ""), TOAST_MILLISECONDS);
}

/**
 * @param {string} text
 * @param {string} what
 */
export async function copyText(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    announce(`${what} copied`);
  } catch {
    // A page that is served without TLS has no clipboard.
    prompt("Copy this:", text);
  }
}

/**
 * Of a command, only the command line is copied, so that it can be run.
 * @param {HTMLElement} step
 */
export function copyStep(step) {
  const [command] = all(":scope > .input", step);
  if (command) return copyText(command.textContent, "Command");
  // The browser lays out no text in a closed fold.
  const closed = [step, ...all("details", step)].filter((fold) => fold.matches("details:not([open])"));
  for (const fold of closed) fold.toggleAttribute("open");
  const parts = all(":is(summary, .line) > code, .todo, .plain, .prose, .fields, .todos, :scope > pre", step);
  const texts = parts.map((part) => (part.matches("code, pre") ? part.textContent : part.innerText).trimEnd());
  for (const fold of closed) fold.toggleAttribute("open");
  return copyText(texts.filter(Boolean).join("\n"), "Step");
}

/**
 * The link leaves out the search that led here.
 * @param {HTMLElement} step
 */
export function copyLink(step) {
  history.replaceState(null, "", `#${step.id}`);
  return copyText(Object.assign(new URL(location.href), { search: "" }).href, "Link");
}
