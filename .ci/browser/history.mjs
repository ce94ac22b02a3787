// The invented conversations that the tests read.

/** @import { Site, Step } from "./site.mjs" */

export const MARKUP = `"'></title></code></pre></script><script>document.title='broken'</script><img src=x>`;

/** Words that the program and the script must split and fold alike. */
export const SCRIPTS = ["Café", "ΟΔΟΣ", "İstanbul", "ﬁnal", "Ｗｉｄｅ", "Привет", "हिन्दी", "データ", "速率限制", "한국어", "ภาษาไทย", "𠮷野家", "x²", "½cup"];

/** @param {Site} site */
export function addHistory(site) {
  const run = (/** @type {string} */ command, output = "ok", fails = false) => ({ tool: "Bash", input: { command }, output, fails });
  const filler = (/** @type {number} */ lines) => Array.from({ length: lines }, (_, line) => `line ${line}`).join("\n");
  const todos = (/** @type {string[]} */ ...states) => ({
    tool: "TodoWrite",
    input: { todos: states.map((status, number) => ({ content: `Item ${number}`, status })) },
  });

  /** @type {Step[]} Five steps a turn. */
  const long = Array.from({ length: 30 }, (_, turn) => [
    { ask: `Tidy module ${turn}` },
    { say: `Looking.\n\n${filler(8)}` },
    run(`make module${turn}`, turn === 20 ? `${filler(200)}\nquokka overflow\n${filler(200)}` : "ok"),
    run(`check ${turn}`, turn === 25 ? "Exit code 1\nA quokka overflow again" : "ok", turn === 25),
    { say: `Module ${turn} is tidy.` },
  ]).flat();
  site.addLog("long", "shop", "2026-01-10", long);

  site.addLog("best", "shop", "2026-02-03", [
    { ask: "Why do uploads stall?" },
    { say: "The **rate limit** is hit. The rate limit resets hourly, so we don’t retry." },
  ]);
  site.addLog("apart", "atlas", "2026-03-05", [
    { ask: "Tune the frame rate" },
    { say: `Done.\n${filler(30)}\nMemory has its limits.` },
  ]);
  site.addLog("inside", "atlas", "2026-03-06", [{ ask: "Ship these separately, without limit" }, { say: SCRIPTS.join(" / ") }]);
  site.addLog("markup", "atlas", "2026-03-07", [{ ask: `wombat ${MARKUP}` }, { say: `wombat ${MARKUP}` }, run(MARKUP, MARKUP)]);

  site.addLog("kinds", "shop", "2026-03-08", [
    { ask: "Show every kind, see https://example.com/docs." },
    { say: "Edit __init__.py in C:\\app\\.config\nthen run:\n\n```sh\nmake all\n```\n\n| 名称 | 说明 |\n|-|-|\n| 速率限制 | a_very_long_word_that_takes_all_of_the_width_of_a_phone |" },
    { tool: "Write", input: { file_path: "/work/shop/src/payments/providers/stripe/webhook_handler.py", content: "x\n" }, fails: true },
    { tool: "Task", input: { description: "Count", prompt: "# Job\nCount the **callers**." }, output: "Two." },
    todos("pending", "pending", "pending"),
    todos("completed", "pending", "pending"),
    { tool: "ExitPlanMode", input: {} },
  ]);

  for (let number = 0; number < 120; number++) {
    site.addLog(`filler-${number}`, "garden", "2025-12-01", [{ ask: `Water bed ${number}` }, { say: "Watered." }]);
  }
  // So much text is cut into several chunks.
  site.addLog("large", "garden", "2025-12-02", [
    { ask: "Read the logs" },
    ...Array.from({ length: 40 }, (_, number) => run(`tail log${number}`, `${filler(1500)}\nnumbat${number} seen`)),
  ]);
}
