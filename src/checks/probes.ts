// Sets a check's environment so that the runners it starts report each test, and collects what they wrote.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rm, statSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Env } from "../core/agent.ts";
import { shellWord } from "../core/text.ts";
import { onPath, readText } from "../system/files.ts";
import { shipped } from "../system/package.ts";
import { isFile } from "./glob.ts";
import type { Program } from "./programs.ts";
import { PROBE_FOLDER, type Entry, type Report } from "./result.ts";

/** Coverage reports and compile hooks pass over whatever lies in a node_modules, as an installed pawl does already. */
const NODE_PROBE = shipped("dist/probes", shipped().includes("/node_modules/") ? "" : "node_modules", "node.cjs");
const LARGEST_PROBE_FILE = 256 << 20;
const PYTHON_LAUNCHERS = ["pytest", "python", "python3", "coverage", "uv", "poetry"];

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

/** The programs that need a stand-in on PATH, because a variable alone does not reach them. */
function standIns(programs: readonly Program[], cwd: string): string[] {
  const sets = (variable: string): boolean => programs.some(({ variables }) => variable in variables);
  const cargo = programs.filter(({ name }) => name === "cargo");
  const isQuiet = cargo.some(({ args }) => args.includes("test") && (args.includes("-q") || args.includes("--quiet")));
  return [
    ...(sets("NODE_OPTIONS") ? ["node"] : []),
    ...(sets("PYTHONPATH") ? PYTHON_LAUNCHERS : []),
    ...(isQuiet && !cargo.some(({ consumed }) => consumed) ? ["cargo"] : []),
    ...(programs.some(({ name }) => name === "go") || isFile(join(cwd, "go.mod")) ? ["go"] : []),
  ];
}

export interface Probes {
  env: Env;
  /** The reports in the order that their tools started. */
  collect(): Report[];
  remove(): void;
}

export function placeProbes(programs: readonly Program[], place: { cwd: string; env: Env; scratch: string }): Probes {
  const folder = mkdtempSync(join(place.scratch, "check-"));
  const python = shipped("templates/probes/python");
  const preload = `--require ${JSON.stringify(NODE_PROBE)}`;
  // Node's permission model would refuse to load the probe.
  const isLockedDown = programs.some(({ args }) => args.some((arg) => /^--(experimental-)?permission$/.test(arg)));
  // A format may change only where nothing reads the tool's output.
  const mayFormat = (tool: string): boolean =>
    programs.some(({ name }) => name === tool) && !programs.some(({ name, consumed }) => name === tool && consumed);
  const env: Env = {
    ...place.env,
    [PROBE_FOLDER]: folder,
    PAWL_NODE_OPTION: preload,
    ...(!isLockedDown && { NODE_OPTIONS: `${preload} ${place.env.NODE_OPTIONS ?? ""}`.trim() }),
    PYTHONPATH: [place.env.PYTHONPATH, python].filter(Boolean).join(delimiter),
    MYPY_FORCE_TERMINAL_WIDTH: "2000",
    ...(mayFormat("ruff") && { RUFF_OUTPUT_FORMAT: "concise" }),
    ...(mayFormat("oxlint") && { PAWL_OXLINT_FORMAT: "unix" }),
  };

  const installed = (name: string): boolean => onPath(name, place.env) !== undefined;
  const names = standIns(programs, place.cwd).filter(installed);
  if (names.length > 0) {
    const bin = join(folder, "bin");
    mkdirSync(bin);
    const script = `#!/bin/sh\n. ${shellWord(shipped("templates/probes/shim.sh"))}\n`;
    for (const name of names) writeFileSync(join(bin, name), script, { mode: 0o755 });
    env.PATH = bin + delimiter + place.env.PATH;
    Object.assign(env, {
      PAWL_NODE: process.execPath,
      PAWL_GO_PROBE: shipped("dist/probes/go.cjs"),
      PAWL_PYTHON_PROBE: python,
    });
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
