import { report } from "./report.js";

/**
 * @template T
 * @typedef {{ subscribe(observer: (value: T) => void): unknown }} Observable
 */

/**
 * @typedef {{ thread: { id: string }, status?: string }} ThreadEvent
 * @typedef {{ thread?: { state?: Observable<string> } }} Context
 * @typedef {object} Amp
 * @property {(name: string, handler: (event: ThreadEvent, context?: Context) => void) => unknown} on
 * @property {Observable<{ id: string } | null> & { current: { id: string } | null }} [activeThread]
 */

/**
 * Amp's plugin. Its handlers return nothing, since Amp acts on any result.
 * @param {Amp} amp
 */
export default function (amp) {
  const started = new Set();

  /**
   * One process runs several threads; only the one on screen is the terminal's.
   * @param {Parameters<typeof report>[0]} meaning
   * @param {string} id
   */
  const send = (meaning, id) => {
    if (id !== (amp.activeThread?.current?.id ?? id)) return;
    // A plugin is a child of the process that the user started.
    report(meaning, { session_id: id, pid: process.ppid, source: "resume" });
  };

  amp.on("session.start", ({ thread }, context) => {
    send("start", thread.id);
    if (started.has(thread.id)) return;
    started.add(thread.id);
    context?.thread?.state?.subscribe((state) => {
      if (state === "awaiting-approval") send("input", thread.id);
      if (state === "running") send("working", thread.id);
    });
  });
  amp.on("agent.start", ({ thread }) => send("prompt", thread.id));
  amp.on("agent.end", ({ thread, status }) => send(status === "cancelled" ? "idle" : "done", thread.id));
  amp.activeThread?.subscribe((thread) => {
    if (thread && started.has(thread.id)) send("start", thread.id);
  });
}
