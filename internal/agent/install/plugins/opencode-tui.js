import { report, watchSignals } from "./report.js";

// The route offers no event, so it is polled; only a change is reported.
const pollMilliseconds = 500;

/**
 * @typedef {object} Api
 * @property {{ current: { name: string, params?: { sessionID?: string } } }} route
 * @property {{ session?: { get?(id: string): { parentID?: string } | undefined } }} [state]
 * @property {{ onDispose(handler: () => void): unknown }} lifecycle
 */

// OpenCode's TUI plugin, which sees the conversation on screen and how the process ends.
export default {
  id: "cmux-restore",
  /** @param {Api} api */
  tui: async (api) => {
    if (!process.env.CMUX_SESSION_DIR) return;
    const endReason = watchSignals();
    let shown = "";
    const poll = setInterval(() => {
      const { name, params } = api.route.current;
      const id = name === "home" ? "" : (params?.sessionID ?? shown);
      if (id === shown) return;
      // Wait until the session is known, and pass over a subagent's.
      const sessions = api.state?.session;
      if (id && sessions?.get && (sessions.get(id) ?? { parentID: "unknown" }).parentID) return;
      shown = id;
      report("start", { session_id: id, source: id ? "resume" : "new" });
    }, pollMilliseconds);
    api.lifecycle.onDispose(() => {
      clearInterval(poll);
      report("end", { reason: endReason() });
    });
  },
};
