// eddy's plug-in for OpenCode. It reports events to `eddy hook` in the form of Claude Code's hooks,
// and adds the answers to the model's context. No failure of eddy reaches OpenCode.

import { execFile } from "node:child_process";

/** How to run eddy. `eddy install` writes this line. */
const launch = { program: "eddy", args: ["hook"], env: {}, timeout: 0 };

/**
 * Runs the hook, and gives the context in its answer, or "" if there is none.
 * @param {object} payload
 * @returns {Promise<string>}
 */
async function runHook(payload) {
  const { program, args, env, timeout } = launch;
  try {
    /** @type {string} */
    const answer = await new Promise((resolve) => {
      const options = { env: { ...process.env, ...env }, timeout, windowsHide: true };
      const child = execFile(program, args, options, (_error, output) => resolve(output));
      child.stdin?.on("error", () => resolve("")).end(JSON.stringify(payload));
    });
    return JSON.parse(answer).hookSpecificOutput.additionalContext ?? "";
  } catch {
    return "";
  }
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Eddy = async ({ directory }) => {
  /** @type {Set<string>} */
  const started = new Set();
  /** @type {Set<string>} */
  const subAgents = new Set();
  /** @type {Map<string, Promise<string>>} */
  const recaps = new Map();

  /** @type {(event: string, session: string, fields?: object) => Promise<string>} */
  const report = (event, session, fields) =>
    runHook({ hook_event_name: event, session_id: session, cwd: directory, ...fields });

  return {
    event: async ({ event }) => {
      if (event.type === "session.created" && event.properties.info.parentID) {
        subAgents.add(event.properties.info.id);
      } else if (event.type === "session.compacted") {
        const session = event.properties.sessionID;
        recaps.set(session, report("SessionStart", session, { source: "compact" }));
      } else if (event.type === "session.idle" && !subAgents.has(event.properties.sessionID)) {
        await report("Stop", event.properties.sessionID);
      }
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const last = parts.at(-1);
      if (!last || subAgents.has(sessionID)) return;
      const texts = [];
      if (!started.has(sessionID)) {
        started.add(sessionID);
        texts.push(await report("SessionStart", sessionID, { source: "startup" }));
      }
      const typed = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? part.text : []));
      texts.push(await report("UserPromptSubmit", sessionID, { prompt: typed.join("\n") }));
      const text = texts.filter(Boolean).join("\n\n");
      if (text) {
        // Parts are ordered by id. A synthetic one is sent to the model, and not shown as typed.
        const id = `${last.id}eddy`;
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (tool !== "bash" || !result) return;
      const text = await report("PostToolUse", sessionID, {
        tool_name: "Bash",
        tool_input: args,
        tool_response: { output: result.output, exit: result.metadata?.exit },
      });
      if (text) result.output += `\n${text}`;
    },

    // After a compaction the agent may go on with no message from the user to add the recap to.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const recap = await recaps.get(sessionID ?? "");
      if (recap) system.push(recap);
    },
  };
};
