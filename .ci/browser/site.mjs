// Exports an invented history with the built program, and opens its pages from the disk.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

/** @import { Browser, Page } from "puppeteer-core" */

/**
 * A prompt, a reply, or a call of a tool with its output.
 * @typedef {{ask: string} | {say: string} | {tool: string, input: object, output?: string, fails?: boolean}} Step
 */

const TARGET = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../target", import.meta.url));

export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 375, height: 700 };

export class Site {
  home = mkdtempSync(join(tmpdir(), "eddy-pages-"));

  /**
   * Writes a log of Claude Code.
   * @param {string} id
   * @param {string} project
   * @param {string} date
   * @param {Step[]} steps
   */
  addLog(id, project, date, steps) {
    const messages = steps.flatMap(/** @returns {[string, unknown][]} */ (step, number) => {
      if ("ask" in step) return [["user", step.ask]];
      if ("say" in step) return [["assistant", [{ type: "text", text: step.say }]]];
      const call = `${id}-call-${number}`;
      return [
        ["assistant", [{ type: "tool_use", id: call, name: step.tool, input: step.input }]],
        ["user", [{ type: "tool_result", tool_use_id: call, content: step.output ?? "", is_error: !!step.fails }]],
      ];
    });
    const rows = messages.map(([role, content], number) => ({
      type: role,
      sessionId: id,
      uuid: `${id}-${number}`,
      parentUuid: number > 0 ? `${id}-${number - 1}` : null,
      cwd: `/work/${project}`,
      timestamp: `${date}T09:00:00Z`,
      message: { id: `${id}-message-${number}`, role, content },
    }));
    const folder = join(this.home, ".claude/projects", `-work-${project}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${id}.jsonl`), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  }

  /**
   * @param {string} folder
   * @param {string[]} selection
   * @returns {{index: string, files: string[]}} Their addresses.
   */
  export(folder, ...selection) {
    const args = ["export", ...selection, "--format", "html", "--out", join(this.home, folder), "--json"];
    const report = execFileSync(join(TARGET, "debug/eddy"), args, { env: { HOME: this.home, TZ: "UTC" }, encoding: "utf8" });
    const { index, files } = JSON.parse(report);
    const address = (/** @type {string} */ path) => pathToFileURL(path).href;
    return { index: address(index), files: files.map(address) };
  }

  remove() {
    rmSync(this.home, { recursive: true });
  }
}

/**
 * Starts a browser that can look up no host.
 * @param {"chromium" | "firefox"} name
 */
export function launch(name) {
  const places = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  const executablePath = places.find(existsSync) ?? assert.fail(`${name} is not on PATH`);
  if (name === "firefox") {
    const extraPrefsFirefox = { "network.dns.disabled": true, "network.proxy.type": 0 };
    return puppeteer.launch({ browser: name, executablePath, extraPrefsFirefox });
  }
  const flags = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update --no-proxy-server";
  const args = [...flags.split(" "), "--host-resolver-rules=MAP * ~NOTFOUND"];
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return puppeteer.launch({ executablePath, args });
}

/**
 * Lends a tab to `use`, and fails if a script throws or the policy refuses anything.
 * @param {Browser} browser
 * @param {string} address
 * @param {(page: Page) => Promise<void>} use
 */
export async function visit(browser, address, use, viewport = DESKTOP) {
  const page = await browser.newPage();
  /** @type {unknown[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (message) => faults.push(...(/Content.Security.Policy/.test(message.text()) ? [message.text()] : [])));
  try {
    await page.setViewport(viewport);
    await page.goto(address);
    await use(page);
  } finally {
    await page.close();
  }
  assert.deepEqual(faults, []);
}

/**
 * @param {Page} page
 * @param {string} selector
 */
export function texts(page, selector) {
  return page.$$eval(selector, (found) => found.map((element) => element.textContent.trim()));
}

/**
 * Whether the element is whole in the window, with nothing over it.
 * @param {Page} page
 * @param {string} selector
 */
export function isInView(page, selector) {
  return page.$eval(selector, (element) => {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const isOnTop = element.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
    return isOnTop && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
  });
}
