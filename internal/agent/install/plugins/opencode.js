import { report } from "./report.js";

/**
 * @typedef {object} Properties
 * @property {string} [sessionID]
 * @property {{ id: string, parentID?: string, directory?: string }} [info]
 * @property {string} [permission]
 */

/** @type {Record<string, Parameters<typeof report>[0] | undefined>} */
const meanings = {
  "permission.asked": "input",
  "question.asked": "input",
  "permission.replied": "working",
  "question.replied": "working",
  "question.rejected": "working",
  "session.idle": "done",
};

/**
 * OpenCode's server plugin, which sees turns.
 * @param {{ directory: string }} project
 */
export const CmuxRestore = async ({ directory }) => {
  // Only the events that create or update a session say that it is a subagent's.
  const subagents = new Set();

  /**
   * @param {Parameters<typeof report>[0] | undefined} meaning
   * @param {Properties} properties
   */
  const send = (meaning, { sessionID, permission }) => {
    if (meaning && sessionID && !subagents.has(sessionID)) {
      report(meaning, { session_id: sessionID, cwd: directory, message: permission });
    }
  };

  return {
    /** @param {Properties} input */
    "chat.message": async (input) => send("prompt", input),
    /** @param {{ event: { type: string, properties?: Properties } }} input */
    event: async ({ event: { type, properties = {} } }) => {
      if (type.startsWith("session.") && properties.info?.parentID) subagents.add(properties.info.id);
      send(meanings[type], properties);
    },
  };
};
