// Runs inside OpenCode for one attempt. It writes down the events that pawl follows, for sub-agents too,
// and gives commands the environment that they would have had without OpenCode's key and private folders.
import { appendFileSync } from "node:fs";

const FOLLOWED = ["message.updated", "message.part.updated", "session.status", "session.error"];

export const Pawl = async (_, { file, unset, restore }) => ({
  event: async ({ event }) => {
    // A running command's output comes again, whole, each time that it grows.
    const state = event.properties?.part?.state;
    if (state?.status === "running" && state.metadata?.output) return;
    if (FOLLOWED.includes(event.type)) appendFileSync(file, `${JSON.stringify(event)}\n`);
    // One byte for each piece of a reply shows that a long one is not silence.
    else if (event.type === "message.part.delta") appendFileSync(file, "\n");
  },
  "shell.env": async (_, { env }) => {
    for (const name of unset) env[name] = restore[name];
  },
});
