// Uses an HTML export as a reader would, in each browser. It needs `cargo build` first.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";

import { MARKUP, SCRIPTS, addHistory } from "./history.mjs";
import { PHONE, Site, isInView, launch, texts, visit } from "./site.mjs";

/** @import { Browser, KeyInput, Page } from "puppeteer-core" */

const site = new Site();
addHistory(site);
const { index, files } = site.export("all", "--all");
after(() => site.remove());

const pageOf = (/** @type {string} */ id) => files.find((file) => file.endsWith(`-${id}.html`)) ?? assert.fail(id);

/**
 * The titles in the list, once it is up to date.
 * @param {Page} page
 */
async function titles(page) {
  await page.waitForSelector(".list[aria-busy=false]");
  return texts(page, ".list strong");
}

/**
 * @param {Page} page
 * @param {string} query
 */
async function search(page, query) {
  await page.$eval("input", (box, value) => Object.assign(box, { value }).dispatchEvent(new Event("input")), query);
  return titles(page);
}

/**
 * @param {Page} page
 * @param {string} selector
 */
function follow(page, selector) {
  return Promise.all([page.waitForNavigation(), page.click(selector)]);
}

/**
 * Presses keys, and gives the id of the step that is then the current one.
 * @param {Page} page
 * @param {KeyInput[]} keys
 */
async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
  return page.$eval(".current", (step) => step.id);
}

/**
 * What the clipboard holds after `act`.
 * @param {Page} page
 * @param {() => Promise<unknown>} act
 */
async function copied(page, act) {
  await page.$eval("#toast", (toast) => toast.replaceChildren());
  await act();
  await page.waitForSelector("#toast:not(:empty)");
  const area = await page.evaluateHandle(() => document.body.appendChild(document.createElement("textarea")));
  await area.evaluate((field) => {
    field.style.cssText = "position: fixed; top: 0";
    field.focus();
  });
  await page.keyboard.down("Control");
  await page.keyboard.press("v");
  await page.keyboard.up("Control");
  await page.waitForFunction((field) => field.value, {}, area);
  return area.evaluate((field) => {
    field.remove();
    return field.value;
  });
}

for (const name of /** @type {const} */ (["chromium", "firefox"])) {
  describe(name, () => {
    /** @type {Browser} */
    let browser;
    before(async () => void (browser = await launch(name)));
    after(() => browser.close());

    test("the search finds whole words, ranks them and shows excerpts", () =>
      visit(browser, index, async (page) => {
        const [best, apart] = ["Why do uploads stall?", "Tune the frame rate"];
        assert.deepEqual(await search(page, "rate limit"), [best, apart]);
        assert.deepEqual(await texts(page, ".list li:first-child .excerpt mark"), ["rate limit", "rate limit"]);
        assert.deepEqual(await search(page, "RATE, limited,"), [best, apart]);
        for (const query of ['"rate limit"', "“rate limit”", "rate-limits", "don't", "don’t retry", "hourl"]) {
          assert.deepEqual(await search(page, query), [best], query);
        }
        assert.deepEqual(await search(page, '"limit rate"'), []);
        assert.deepEqual(await search(page, "constructor (.*"), []);
        assert.deepEqual(await search(page, "numbat39"), ["Read the logs"]);
        assert.match((await texts(page, ".excerpt"))[0], /^output ….*numbat39 seen$/s);
      }));

    test("the search reads other scripts as the index does", () =>
      visit(browser, index, async (page) => {
        for (const query of [...SCRIPTS, "cafe", "final", "wide", "привет", "限制", "한국"]) {
          assert.ok((await search(page, query)).includes("Ship these separately, without limit"), query);
          assert.notDeepEqual(await texts(page, ".excerpt mark"), [], query);
        }
        assert.deepEqual(await search(page, "制限"), []);
      }));

    test("a result opens at its words, leads to the next, and back to the search", () =>
      visit(browser, `${index}#q=quokka+overflow&project=shop`, async (page) => {
        await titles(page);
        await follow(page, ".list a");
        await page.waitForSelector("#step-102[open].current mark");
        assert.ok(await isInView(page, "#step-102 mark"));
        assert.deepEqual(await texts(page, "output"), ["1 of 2"]);
        assert.equal(await press(page, "n"), "step-128");
        assert.ok(await isInView(page, "#step-128 mark"));
        await page.click("#next");
        assert.equal(await press(page), "step-102");
        assert.ok(await isInView(page, "#back"));
        await follow(page, "#back");
        assert.deepEqual(await titles(page), ["Tidy module 0"]);
        assert.match(page.url(), /#q=quokka\+overflow&project=shop/);
      }));

    test("filters and the chart narrow the list, and the address keeps them", () =>
      visit(browser, index, async (page) => {
        await page.select("[name=project]", "atlas");
        assert.equal((await titles(page)).length, 3);
        await page.click('.bars [title^="2026-03-05"]');
        assert.deepEqual(await titles(page), ["Tune the frame rate"]);
        await page.reload();
        assert.deepEqual(await titles(page), ["Tune the frame rate"]);
        await page.select("[name=project]", "");
        await page.select("[name=time]", "2026-02");
        await page.select("[name=agent]", "Claude Code");
        assert.deepEqual(await search(page, "limit"), ["Why do uploads stall?"]);
        assert.equal((await page.$$(".bars :enabled")).length, 3);
        assert.match(await page.evaluate(() => location.hash), /^#q=limit&agent=Claude\+Code&time=2026-02$/);
      }));

    test("the list grows as it is scrolled, and typing shows the first results", () =>
      visit(browser, index, async (page) => {
        assert.equal((await titles(page)).length, 100);
        await page.$eval(".list li:last-child", (item) => item.scrollIntoView());
        await page.waitForSelector(`.list li:nth-child(${files.length})`);
        await page.keyboard.type("/water");
        await titles(page);
        assert.ok(await isInView(page, ".list li:first-child"));
        assert.deepEqual(await texts(page, "output"), [`120 of ${files.length} conversations`]);
      }));

    test("keys, Tab and the outline lead through a long conversation", () =>
      visit(browser, pageOf("long"), async (page) => {
        assert.equal(await press(page, "j", "j", "j", "k"), "step-5");
        assert.equal(await press(page, "Tab", "Tab", "Tab"), "step-10");
        assert.equal(await press(page, "J", "J", "Enter"), "step-12");
        assert.ok(await isInView(page, "#step-12[open] .input"));
        assert.equal(await press(page, "f"), "step-128");
        await page.waitForSelector('nav [href="#step-125"][aria-current]');
        assert.match((await texts(page, "nav [aria-current]"))[0], /^Tidy module 25\s+2 commands 1 failed$/);
        await page.click('nav [href="#step-120"]');
        assert.ok(await isInView(page, "#step-120"));
        await page.keyboard.type("/module7");
        await page.waitForSelector("#step-37.current mark");
      }));

    test("a step can be linked to and copied", async () => {
      await visit(browser, `${pageOf("long")}?q=make#step-52`, async (page) => {
        assert.ok(await isInView(page, "#step-52[open].current .input"));
        assert.equal(await copied(page, () => page.click("#step-52 .copy")), "make module10");
        assert.equal(await copied(page, () => page.click("#step-53 .tools a")), `${pageOf("long")}#step-53`);
        assert.equal(await copied(page, () => press(page, "J", "c")), "Module 10 is tidy.");
      });
      await visit(browser, pageOf("kinds"), async (page) => {
        assert.equal(await copied(page, () => page.click("pre > .copy")), "make all");
        assert.match(await copied(page, () => page.click("#step-3 .copy")), /Job\s+Count the callers.\s+Two.$/);
      });
    });

    test("replies, sub-agents and plans read as they were meant", () =>
      visit(browser, pageOf("kinds"), async (page) => {
        const reply = await page.$eval("#step-1 p", (paragraph) => paragraph.innerText);
        assert.equal(reply, "Edit __init__.py in C:\\app\\.config\nthen run:");
        assert.deepEqual(await texts(page, "#step-0 p a"), ["https://example.com/docs"]);
        assert.deepEqual(await texts(page, "#step-3 strong"), ["callers"]);
        assert.deepEqual(await texts(page, ".plan label"), ["Item 0", "Item 1", "Item 2", "Item 0"]);
        assert.deepEqual(await texts(page, "div#step-6"), ["Plan no text was recorded"]);
      }));

    test("a phone shows file names, tables, the query and the outline", async () => {
      const fits = (/** @type {Page} */ page) => page.evaluate(() => document.documentElement.scrollWidth <= innerWidth);
      await visit(browser, pageOf("kinds"), async (page) => {
        assert.ok(await fits(page));
        assert.ok(await page.$eval(".edit code", (path) => path.clientWidth > 250 && path.scrollWidth <= path.clientWidth));
        assert.ok(await page.$eval(".prose td", (cell) => cell.clientHeight < 40));
        await page.click("#show-outline");
        assert.ok(await isInView(page, "nav a"));
      }, PHONE);
      await visit(browser, `${index}#q=rate+limit`, async (page) => {
        await titles(page);
        assert.ok((await fits(page)) && (await isInView(page, ".list li")));
        const count = await page.$eval("output", (output) => output.getBoundingClientRect().top);
        assert.ok(await page.$eval("input", (box, top) => box.getBoundingClientRect().bottom <= top, count));
      }, PHONE);
    });

    test("history and the address stay text", () =>
      visit(browser, `${index}#${new URLSearchParams({ q: `wombat ${MARKUP}`, agent: "Claude Code" })}`, async (page) => {
        assert.equal((await titles(page)).length, 1);
        assert.match((await texts(page, ".excerpt"))[0], /<\/script><script>/);
        assert.deepEqual([await page.title(), await texts(page, "img")], ["Conversations", []]);
        await follow(page, ".list a");
        await page.waitForSelector(".current mark");
        assert.deepEqual([(await page.title()).slice(0, 6), await texts(page, "img")], ["wombat", []]);
      }));

    test("a later export keeps the earlier ones searchable, and titles are without the index", async () => {
      site.export(name, "best", "apart");
      const { index } = site.export(name, "long", "apart");
      await visit(browser, index, async (page) => {
        assert.equal((await search(page, "rate limit")).length, 2);
        assert.equal((await search(page, "quokka")).length, 1);
      });
      rmSync(join(site.home, name, "eddy-search"), { recursive: true });
      await visit(browser, index, async (page) => {
        assert.deepEqual(await search(page, "rate"), ["Tune the frame rate"]);
        assert.match((await texts(page, "#note"))[0], /^Only titles/);
      });
      site.export(name, "apart");
      await visit(browser, index, async (page) => {
        assert.deepEqual(await search(page, "quokka overflow"), ["Tidy module 0"]);
        assert.match(await page.$eval(".list a", (link) => link.hash), /^#step-102$/);
      });
    });
  });
}
