// Sets a check's environment so that the runners it starts report each test, and collects what they wrote.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rm, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Env } from "../core/agent.ts";
import { shellWord } from "../core/text.ts";
import { gather } from "../stacks/list.ts";
import { PROBE_FOLDER, type Entry, type Report } from "../stacks/report.ts";
import type { Program } from "../stacks/stack.ts";
import { onPath, readText } from "../system/files.ts";
import { isFile } from "../system/glob.ts";
import { shipped } from "../system/package.ts";

const LARGEST_PROBE_FILE = 256 << 20;

/** Reads a probe's file. A line that is cut off leaves the report unfinished. */
export function readEntries(text: string): Report {
  const report: Report = { tool: "the runner", results: [], finished: false };
  try {
    for (const line of text.trimEnd().split("\n")) {
      const entry = JSON.parse(line) as Entry;
      if (!("status" in entry)) Object.assign(report, entry);
      else report.results.push({ ...entry, names: entry.names.map(String) });
    }
    return report;
  } catch {
    return { ...report, finished: false };
  }
}

/** Makes `bin`, with a program of each name that starts the real one so that it reports. */
function writeStandIns(bin: string, names: readonly string[]): void {
  mkdirSync(bin);
  const script = `#!/bin/sh\n. ${shellWord(shipped("templates/probes/shim.sh"))}\n`;
  for (const name of names) writeFileSync(join(bin, name), script, { mode: 0o755 });
}

export interface Probes {
  env: Env;
  /** The reports in the order that their tools started. */
  collect(): Report[];
  remove(): void;
}

export function placeProbes(programs: readonly Program[], place: { cwd: string; env: Env; scratch: string }): Probes {
  const folder = mkdtempSync(join(place.scratch, "check-"));
  const probes = gather(({ output }) => output?.probe?.(programs, place));
  const env: Env = { ...place.env, [PROBE_FOLDER]: folder };
  for (const probe of probes) Object.assign(env, probe.env);

  const standIns = probes.flatMap((probe) => probe.standIns ?? []).filter((name) => onPath(name, place.env));
  if (standIns.length > 0) {
    writeStandIns(join(folder, "bin"), standIns);
    env.PATH = join(folder, "bin") + delimiter + place.env.PATH;
  }

  const read = (name: string): Report => {
    const path = join(folder, name);
    return readEntries(isFile(path) && statSync(path).size <= LARGEST_PROBE_FILE ? (readText(path) ?? "") : "");
  };
  return {
    env,
    // If the check removed the folder, what was reported is unknown.
    collect: () =>
      existsSync(folder)
        ? readdirSync(folder)
            .filter((name) => name.endsWith(".jsonl"))
            .sort()
            .map(read)
        : [readEntries("")],
    // Nothing waits for this. What is left goes with the scratch folder.
    remove: () => rm(folder, { recursive: true, force: true }, () => undefined),
  };
}
