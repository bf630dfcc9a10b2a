// Loads an installed plugin and calls it as its agent does, one line of input per event.
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

const [agent, file = ""] = process.argv.slice(1);
/** @param {string} path */
const load = (path) => import(`data:text/javascript,${encodeURIComponent(readFileSync(path, "utf8"))}`);
const plugin = await load(file);

/** @type {Record<string, Function>} */
const handlers = {};
/** @type {(name: string, handler: Function) => void} */
const on = (name, handler) => {
  handlers[name] = handler;
};
/** @type {(event: string, payload: Record<string, string>) => unknown} */
let deliver;

if (agent === "opencode") {
  const hooks = await Object.values(plugin)[0]({ directory: process.cwd() });
  const config = dirname(dirname(file));
  const tui = await load(join(config, JSON.parse(readFileSync(join(config, "tui.json"), "utf8")).plugin[0]));
  await tui.default.tui({ route: { current: { name: "home" } }, lifecycle: { onDispose: on.bind(null, "dispose") } });
  deliver = (type, { session_id: sessionID }) => {
    if (type === "dispose") return handlers.dispose?.();
    return hooks[type] ? hooks[type]({ sessionID }) : hooks.event({ event: { type, properties: { sessionID } } });
  };
} else if (agent === "amp") {
  plugin.default({ on });
  const context = { thread: { state: { subscribe: on.bind(null, "state") } } };
  deliver = (event, { session_id: id }) =>
    handlers[event] ? handlers[event]({ thread: { id }, status: "done" }, context) : handlers.state?.(event);
} else {
  plugin.default({ on });
  deliver = (event, { session_id, transcript_path, cwd, source, reason }) =>
    handlers[event]?.(
      { reason: reason ?? (source === "clear" ? "new" : "startup") },
      { hasUI: true, cwd, sessionManager: { getSessionId: () => session_id, getSessionFile: () => transcript_path } },
    );
}

process.on("SIGTERM", () => {});
for await (const line of createInterface({ input: process.stdin })) {
  const { event, payload, signal } = JSON.parse(line);
  if (signal) process.emit(signal);
  // Agents act on what a handler returns.
  if ((await deliver(event, payload)) !== undefined) throw new Error(`${event} returned a value`);
  process.stdout.write("\n");
}
process.exit();
