// Written by `crosslore install`, which also replaces and removes it. Edits here are not kept.
//
// OpenCode has no command hooks, so this plugin runs the binary with the payloads of Claude Code's.
// It exports one function and nothing else, because OpenCode refuses a plugin with other exports.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";

const COMMAND = ["{binary}", "--home", "{store}", "hook", "opencode"];
const TIMEOUT_MS = 10_000;
const EDIT_TOOLS = new Set(["edit", "multiedit", "write", "patch", "apply_patch"]);
// Requests for a title or a summary carry the session's id too, and differ only in how they open.
const SIDE_REQUEST = /^You are a (title generator|context summarization)/;

/** @typedef {import("@opencode-ai/plugin").Hooks} Hooks */
/** @typedef {{ context?: string, notice?: string }} Reply */

/**
 * Runs the binary. Every failure is an empty reply.
 * @param {object} payload
 * @returns {Promise<Reply>}
 */
async function run(payload) {
  try {
    /** @type {string} */
    const output = await new Promise((resolve, reject) => {
      const [binary, ...args] = COMMAND;
      const child = spawn(binary, args, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
      const timer = setTimeout(() => {
        child.kill("SIGKILL");
        resolve("");
      }, TIMEOUT_MS);
      let text = "";
      child.on("error", (error) => {
        clearTimeout(timer);
        reject(error);
      });
      child.on("close", (code) => {
        clearTimeout(timer);
        resolve(code === 0 ? text : "");
      });
      child.stdout.setEncoding("utf8").on("data", (chunk) => (text += chunk));
      child.stdin.on("error", () => {}).end(JSON.stringify(payload));
    });
    return JSON.parse(output) ?? {};
  } catch {
    return {};
  }
}

/**
 * Keeps exceptions from OpenCode, where one would fail the person's turn.
 * @param {Hooks} hooks
 * @returns {Hooks}
 */
function harmless(hooks) {
  const guarded = Object.entries(hooks).map(([name, hook]) => [
    name,
    (/** @type {unknown[]} */ ...args) => hook(...args).catch(() => {}),
  ]);
  return Object.fromEntries(guarded);
}

/**
 * An id that sorts just after the given one, since a message's parts are ordered by id.
 * @param {string} id
 */
function idAfter(id) {
  return id + randomBytes(2).toString("hex");
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Crosslore = async ({ client, directory }) => {
  if (process.env.CROSSLORE?.trim().toLowerCase() === "off") return {};

  /** @type {Map<string, Promise<string | undefined>>} of each subagent's session */
  const parents = new Map();
  /** @type {Map<string, Promise<string>>} one text per session, so that prompt caches hold */
  const briefings = new Map();
  /** @type {Set<string>} */
  const compacted = new Set();
  /** @type {Map<string, string>} advice that waits for its tool call to finish */
  const advice = new Map();
  /** @type {Set<Promise<unknown>>} */
  const captures = new Set();

  /**
   * Sends an event, shows the reply's notice and returns its context.
   * @param {string} event
   * @param {string} session
   * @param {object} [fields]
   */
  async function send(event, session, fields) {
    const reply = await run({ hook_event_name: event, session_id: session, cwd: directory, ...fields });
    if (reply.notice) void toast(reply.notice);
    return typeof reply.context === "string" ? reply.context : "";
  }

  /**
   * Never awaited: without a terminal UI, nothing may answer.
   * @param {string} message
   */
  async function toast(message) {
    try {
      await client.tui.showToast({ body: { message, variant: "info" } });
    } catch {
      // The notice is a courtesy.
    }
  }

  /**
   * A resumed session sends no `session.created`, so OpenCode is asked about it.
   * @param {string} id
   */
  function parentOf(id) {
    const known =
      parents.get(id) ??
      client.session.get({ path: { id } }).then(
        (session) => session.data?.parentID,
        () => undefined,
      );
    parents.set(id, known);
    return known;
  }

  /**
   * The session that the person talks to. Its subagents' edits are its own.
   * @param {string} id
   * @returns {Promise<string>}
   */
  async function rootOf(id) {
    const parent = await parentOf(id);
    return parent ? rootOf(parent) : id;
  }

  /** @param {string} id */
  async function start(id) {
    if (await parentOf(id)) return send("SubagentStart", id);
    return send("SessionStart", id, { source: compacted.has(id) ? "compact" : "startup" });
  }

  /** @param {string} id */
  function briefing(id) {
    const text = briefings.get(id) ?? start(id);
    briefings.set(id, text);
    return text;
  }

  /** @param {string} id */
  async function stop(id) {
    if (!(await parentOf(id))) await send("Stop", id);
  }

  return harmless({
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID || SIDE_REQUEST.test(system[0] ?? "")) return;
      const text = await briefing(sessionID);
      // A second entry would be a second system message, which strict chat templates refuse.
      if (text) system[0] = system[0] ? `${system[0]}\n\n${text}` : text;
    },

    // An expanded template is stored just like typed text unless it is marked here.
    "command.execute.before": async (_command, { parts }) => {
      for (const part of parts) {
        if (part.type === "text") part.metadata = { ...part.metadata, crosslore: "template" };
      }
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (await parentOf(sessionID)) return;
      // The start comes first, as in other agents, so that the prompt is not offered briefed facts.
      await briefing(sessionID);
      const prompt = parts
        .flatMap((part) => (part.type === "text" && !part.synthetic && !part.metadata?.crosslore ? [part.text] : []))
        .join("\n");
      const text = prompt && (await send("UserPromptSubmit", sessionID, { prompt }));
      if (!text) return;
      const id = idAfter(parts[parts.length - 1].id);
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!EDIT_TOOLS.has(tool)) return;
      const text = await send("PreToolUse", await rootOf(sessionID), { tool_name: tool, tool_input: args });
      if (text) advice.set(callID, text);
    },

    // A tool's result is the only way to the model in the middle of a turn.
    "tool.execute.after": async ({ callID }, result) => {
      const text = advice.get(callID);
      if (advice.delete(callID)) result.output += `\n\n${text}`;
    },

    event: async ({ event }) => {
      if (event.type === "session.created") {
        parents.set(event.properties.info.id, Promise.resolve(event.properties.info.parentID));
      } else if (event.type === "session.compacted") {
        compacted.add(event.properties.sessionID);
        briefings.delete(event.properties.sessionID);
      } else if (event.type === "session.idle") {
        const capture = stop(event.properties.sessionID);
        captures.add(capture);
        await capture.finally(() => captures.delete(capture));
      }
    },

    // OpenCode exits without waiting for `event` handlers, but does wait for this.
    dispose: async () => {
      await Promise.allSettled(captures);
    },
  });
};
