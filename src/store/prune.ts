import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import type { RunFolder } from "./folder.ts";
import { readState } from "./journal.ts";
import { lock, runLock } from "./lock.ts";

export type Pruned = "removed" | "nothing" | "live" | "uncommitted";

/**
 * Removes a run's workspaces, and with `logs` its logs and transcripts too. Its journal, branch and refs stay,
 * so it can still be reported on and resumed. A workspace with work that no commit holds is left alone.
 */
export async function prune(folder: RunFolder, logs = false): Promise<Pruned> {
  const release = await lock(runLock(folder));
  if (!release) return "live";
  try {
    const { open, ended } = readState(folder.journal);
    if (!ended || open.some(({ returned }) => !returned)) return "uncommitted";
    const paths = [folder.workspaces, ...(logs ? [folder.logs, folder.hidden, join(folder.path, "attempts")] : [])];
    const there = paths.filter((path) => existsSync(path));
    for (const path of there) await rm(path, { recursive: true, force: true });
    return there.length > 0 ? "removed" : "nothing";
  } finally {
    release();
  }
}
