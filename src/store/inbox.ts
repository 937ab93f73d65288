// How another terminal speaks to a run. Only the run's own process writes its journal.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Happening } from "../core/events.ts";
import { writeWhole } from "../system/files.ts";
import { redactedJson } from "../system/secrets.ts";
import type { RunFolder } from "./folder.ts";

export type Message = Extract<Happening, { type: "said" | "paused" }> | { type: "stop" };

export function send({ path }: RunFolder, message: Message): void {
  writeWhole(join(path, "inbox", `${Date.now()}-${process.pid}.json`), redactedJson(message));
}

/** Hands over the messages in order. Each is removed only once it has been taken. */
export function receive({ path }: RunFolder, take: (message: Message) => void): void {
  const inbox = join(path, "inbox");
  const names = existsSync(inbox) ? readdirSync(inbox).filter((name) => name.endsWith(".json")) : [];
  for (const name of names.sort()) {
    const message = JSON.parse(readFileSync(join(inbox, name), "utf8")) as Message;
    if (["said", "paused", "stop"].includes(message.type)) take(message);
    rmSync(join(inbox, name));
  }
}
