// Sets a check's environment so that the runners it starts report each test, and collects what they wrote.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rm, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Env } from "../core/agent.ts";
import { shellWord } from "../core/text.ts";
import { gather } from "../stacks/list.ts";
import type { Addition } from "../stacks/output.ts";
import { LINGER_MS, PROBE_FOLDER, type Entry, type Report } from "../stacks/report.ts";
import type { Program } from "../stacks/stack.ts";
import { onPath, readText } from "../system/files.ts";
import { isFile } from "../system/glob.ts";
import { shipped } from "../system/package.ts";
import type { Place } from "./outcome.ts";
import { watchPlace } from "./read/report-files.ts";

const LARGEST_PROBE_FILE = 256 << 20;

/** Under the usual time limit that is a minute, in which a global teardown can stop its containers. */
const lingerMs = (timeoutMs: number): number => Math.max(5000, timeoutMs / 30);

/** Numbers in the text count as numbers. A collator is slow to make, and most runners need none. */
let collator: Intl.Collator | undefined;
function compareOrder(one = "", other = ""): number {
  return one === other ? 0 : (collator ??= new Intl.Collator("en", { numeric: true })).compare(one, other);
}

/** Reads a probe's file. A line that is cut off leaves the report unfinished. */
export function readEntries(text: string): Report {
  const report: Report = { tool: "the runner", results: [], finished: false };
  try {
    for (const line of text.trimEnd().split("\n")) {
      const entry = JSON.parse(line) as Entry;
      if (!("status" in entry)) Object.assign(report, entry);
      else report.results.push({ ...entry, names: entry.names.map(String) });
    }
    report.results.sort((one, other) => compareOrder(one.order, other.order));
    return report;
  } catch {
    return { ...report, finished: false };
  }
}

const REPORT = "{report}";

/** Shell text that puts the options among a stand-in's arguments. Tools that the tests start are left as they are. */
function adding({ verb, options }: Addition, reports: string): string {
  const quoted = (option: string): string =>
    option
      .split(REPORT)
      .map((part) => part && shellWord(part))
      .join(`${shellWord(reports)}$$`);
  const words = options.map(quoted).join(" ");
  const verbs = verb?.split(" ").map(shellWord) ?? [];
  const steps = [
    `[ -n "\${${PROBE_FOLDER}-}" ]`,
    ...verbs.map((word, at) => `[ "\${${at + 1}-}" = ${word} ]`),
    `shift ${verbs.length}`,
    `set -- ${verbs.join(" ")} ${words} "$@"`,
    `unset ${PROBE_FOLDER}`,
  ];
  return `${steps.join(" && ")}\n`;
}

/** Makes `bin`, with a program of each name that runs its text and then starts the real one. */
function writeStandIns(bin: string, standIns: ReadonlyMap<string, string>): void {
  mkdirSync(bin);
  const start = `. ${shellWord(shipped("templates/probes/shim.sh"))}\n`;
  for (const [name, text] of standIns) writeFileSync(join(bin, name), `#!/bin/sh\n${text}${start}`, { mode: 0o755 });
}

export interface Probes {
  env: Env;
  /** What the probes wrote, in the order that their tools started, and then the report files. */
  collect(commandFailed: boolean): Promise<Report[]>;
  /** The whole reports among the files that are only guessed to be reports. */
  guess(): Promise<Report[]>;
  remove(): void;
}

function probedIn(folder: string): Report[] {
  // If the check removed the folder, what was reported is unknown.
  if (!existsSync(folder)) return [readEntries("")];
  const paths = readdirSync(folder)
    .filter((name) => name.endsWith(".jsonl"))
    .sort()
    .map((name) => join(folder, name));
  return paths.map((path) =>
    readEntries(isFile(path) && statSync(path).size <= LARGEST_PROBE_FILE ? (readText(path) ?? "") : ""),
  );
}

export function placeProbes(
  programs: readonly Program[],
  place: Pick<Place, "cwd" | "env" | "scratch" | "timeoutMs">,
): Probes {
  const folder = mkdtempSync(join(place.scratch, "check-"));
  const probes = gather(({ output }) => output?.probe?.(programs, { ...place, folder }));
  const env: Env = { ...place.env, [PROBE_FOLDER]: folder, [LINGER_MS]: String(lingerMs(place.timeoutMs)) };
  for (const probe of probes) Object.assign(env, probe.env);

  const standIns = new Map(probes.flatMap((probe) => probe.standIns ?? []).map((name) => [name, ""]));
  const places = probes.flatMap((probe) => probe.reports ?? []);
  for (const [index, addition] of probes.flatMap((probe) => probe.additions ?? []).entries()) {
    const { program, verb, refine } = addition;
    const prefix = `report-${index}-`;
    standIns.set(program, (standIns.get(program) ?? "") + adding(addition, join(folder, prefix)));
    places.push({ tool: verb ? `${program} ${verb}` : program, folder, pattern: `${prefix}*`, refine });
  }
  for (const name of standIns.keys()) if (!onPath(name, place.env)) standIns.delete(name);
  if (standIns.size > 0) {
    writeStandIns(join(folder, "bin"), standIns);
    env.PATH = join(folder, "bin") + delimiter + place.env.PATH;
  }

  const watched = places.filter(({ isGuess }) => !isGuess).map(watchPlace);
  const guessed = places.filter(({ isGuess }) => isGuess).map(watchPlace);
  return {
    env,
    async collect(commandFailed) {
      const left = await Promise.all(watched.map((read) => read(commandFailed)));
      return [...probedIn(folder), ...left.flat()];
    },
    async guess() {
      const left = await Promise.all(guessed.map((read) => read(false)));
      return left.flat().filter(({ finished, results }) => finished && results.length > 0);
    },
    // Nothing waits for this. What is left goes with the scratch folder.
    remove: () => rm(folder, { recursive: true, force: true }, () => undefined),
  };
}
