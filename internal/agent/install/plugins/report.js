// Written by "cmux hooks setup", which replaces any change. It tells cmux which
// conversation this terminal shows, and does nothing outside cmux.
import { spawnSync } from "node:child_process";

/**
 * Reports one event. It waits the few milliseconds that the hook takes, which
 * keeps events in order and gets the last one out before an exit.
 * @param {"start" | "prompt" | "input" | "working" | "done" | "idle" | "end"} event
 * @param {Record<string, unknown>} payload
 */
export function report(event, payload) {
  const session = process.env.CMUX_SESSION_DIR;
  if (!session) return;
  try {
    spawnSync(`${session}/bin/cmux`, ["hooks", "{agent}", event], {
      input: JSON.stringify({ pid: process.pid, ...payload }),
      stdio: ["pipe", "ignore", "ignore"],
      timeout: 3000,
    });
  } catch {
    // A missing cmux must not disturb the agent.
  }
}

/**
 * Returns a function that says why the process is ending. Agents shut down in
 * the same way after a signal as after a quit.
 * @returns {() => "quit" | "signal"}
 */
export function watchSignals() {
  let signalled = false;
  for (const signal of /** @type {const} */ (["SIGHUP", "SIGTERM"])) {
    if (!process.env.CMUX_SESSION_DIR) break;
    process.prependOnceListener(signal, () => {
      signalled = true;
      // Listening turns off the default action, which the agent may rely on.
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
    });
  }
  return () => (signalled ? "signal" : "quit");
}
