// Prompts over time, as bars that can be clicked.

import { rows } from "./data.js";
import { all, count, element, one } from "./dom.js";

/** @import { Row } from "./data.js" */

/**
 * A time is a year, a month, a day, or two of them with `..` between.
 * @typedef {string} Time
 */

/** The shortest period is taken that gives no more bars than this. */
const MAX_BARS = 100;
/** A short history is padded with the days before it. */
const MIN_DAYS = 27;
const DAY = 86_400_000;

const figure = one("figure", HTMLElement);
const dateAt = (/** @type {number} */ time) => new Date(time).toISOString().slice(0, 10);

/** @type {[string, (date: string) => Time][]} */
const PERIODS = [
  ["day", (date) => date],
  ["week", (date) => {
    const monday = Date.parse(date) - ((new Date(date).getUTCDay() + 6) % 7) * DAY;
    return `${dateAt(monday)}..${dateAt(monday + 6 * DAY)}`;
  }],
  ["month", (date) => date.slice(0, 7)],
  ["year", (date) => date.slice(0, 4)],
];

const axis = makeAxis();

/**
 * @param {string} date
 * @param {Time} time
 */
export function isWithin(date, time) {
  const [first, last = first] = time.split("..");
  return date >= first && date.slice(0, last.length) <= last;
}

/**
 * Draws the prompts of some rows. The axis stays that of all rows, so that bars keep their places.
 * @param {Row[]} shown
 * @param {Time} chosen
 * @param {(time: Time) => void} choose
 */
export function drawChart(shown, chosen, choose) {
  figure.hidden = !axis || shown.length === 0;
  if (!axis) return;
  const prompts = new Map(axis.times.map((time) => [time, 0]));
  for (const [date, number] of shown.flatMap((row) => Object.entries(row.days))) {
    const time = axis.timeOf.get(date) ?? "";
    if (time) prompts.set(time, (prompts.get(time) ?? 0) + number);
  }
  const most = Math.max(...prompts.values());
  const bars = Array.from(prompts, ([time, number]) => {
    const fill = element("span", {});
    fill.style.height = `${(100 * number) / (most || 1)}%`;
    const isOutside = chosen && time !== chosen && !time.split("..").some((date) => isWithin(date, chosen));
    const title = `${time.replace("..", " to ")}: ${count(number, "prompt")}`;
    const onclick = () => choose(time === chosen ? "" : time);
    // The keyboard has the list of months.
    return element("button", { title, onclick, tabIndex: -1, disabled: !number, className: isOutside ? "outside" : "" }, fill);
  });
  one(".bars", HTMLElement).replaceChildren(...bars);
  const captions = [axis.first, `Prompts per ${axis.period}, at most ${most}`, axis.last];
  all("figcaption span").forEach((caption, index) => (caption.textContent = captions[index]));
}

function makeAxis() {
  const dates = [...new Set(rows.flatMap((row) => Object.keys(row.days)))].filter((date) => Date.parse(date) >= 0).sort();
  const last = dates.at(-1);
  if (!last) return undefined;
  const start = Math.min(Date.parse(dates[0]), Date.parse(last) - MIN_DAYS * DAY);
  const days = Array.from({ length: (Date.parse(last) - start) / DAY + 1 }, (_, day) => dateAt(start + day * DAY));
  const [period, periodOf] = PERIODS.find(([, of]) => new Set(days.map(of)).size <= MAX_BARS) ?? PERIODS[3];
  const timeOf = new Map(days.map((date) => [date, periodOf(date)]));
  return { period, timeOf, times: [...new Set(timeOf.values())], first: days[0], last };
}
