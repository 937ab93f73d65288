// Makes what a tool printed fit to be evidence: the same from run to run, short, and free of secrets.
import { tmpdir } from "node:os";
import { isAbsolute, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { stripVTControlCharacters } from "node:util";
import type { Env } from "../core/agent.ts";
import type { CheckEvidence, Failure } from "../core/evidence.ts";
import { keyOf, type TestId } from "../core/test-id.ts";
import { clip, literally, oneLine } from "../core/text.ts";
import { anyStack, gather } from "../stacks/list.ts";
import type { Result } from "../stacks/report.ts";
import { redact } from "../system/secrets.ts";
import { excerptOf } from "./excerpt.ts";

const DETAIL_BYTES = 1500;
const LONGEST_SHOWN = 400;
const CHATTER = anyStack(({ output }) => output?.chatter?.lines);
const ADDRESS = anyStack(({ output }) => output?.chatter?.addresses, "g");
const PROCESS_NUMBER = anyStack(({ output }) => output?.chatter?.numbers, "gm");
const TOOLS_FOLDER = anyStack(({ output }) => output?.chatter?.temporaryFolders);
const VARYING: [RegExp, string][] = [
  [/\b\d{4}-\d\d-\d\d[T ]\d\d[:_]\d\d[:_]\d\d[.,_\d]*Z?|\b\d\d:\d\d:\d\d(\.\d+)?\b/g, "<time>"],
  [/(?<![\w.])\d+(\.\d+)? ?(ms|[µn]s|s|secs?|seconds)\b/g, "<duration>"],
  [/(?<=\b(localhost|127\.0\.0\.1):)\d{5}\b/g, "<n>"],
  [PROCESS_NUMBER, "<n>"],
];

const isLoadFailure = ({ kind, status }: Result): boolean => kind === "load" && status === "failed";

/** Tells a second test of the same name from the first. */
function numbered(test: TestId, copy: number): TestId {
  const { file, path } = test;
  if (path.length === 0) return { file: `${file} #${copy}`, path };
  return { ...test, path: path.with(-1, `${path.at(-1)} #${copy}`) };
}

/** Returns what gives each test an id that no earlier one has. */
function numberer(): (test: TestId) => TestId {
  const taken = new Set<string>();
  // Counting on from the last copy keeps 10,000 tests of one name from taking quadratic time.
  const lastCopy = new Map<string, number>();
  return (first) => {
    let test = first;
    let copy = lastCopy.get(keyOf(first)) ?? 1;
    while (taken.has(keyOf(test))) {
      copy += 1;
      test = numbered(first, copy);
    }
    taken.add(keyOf(test));
    lastCopy.set(keyOf(first), copy);
    return test;
  };
}

export interface Wording {
  /** The lines of a command's output that say why it failed. */
  excerpt(output: string): string;
  /** The first lines of a list. */
  listing(text: string): string;
  /** Gives each result an id that is unique in its check. `output` explains a load failure that came with no detail. */
  name(results: readonly Result[], output: string): Pick<CheckEvidence, "passed" | "skipped" | "failures">;
}

interface Folders {
  root: string;
  cwd: string;
  scratch: string;
  env: Env;
}

/** Paths and addresses that differ between two workspaces or two runs, each with what stands for it. */
function varyingPlaces({ root, cwd, scratch, env }: Folders): [RegExp, string][] {
  const forms = (path: string): string => [pathToFileURL(path).href, path].map(literally).join("|");
  const temporary = [scratch, env.TMPDIR ?? tmpdir(), "/tmp"].map((path) => forms(path.replace(/\/$/, ""))).join("|");
  return [
    [new RegExp(`(${forms(cwd)})/`, "g"), ""],
    [new RegExp(`(${forms(cwd)})(?![\\w-])`, "g"), "."],
    [new RegExp(`(${forms(root)})(?![\\w-])`, "g"), relative(cwd, root)],
    [new RegExp(`(?<![\\w.])(/private)?(${temporary})/((${TOOLS_FOLDER.source})/)?[\\w.-]+`, "g"), "<tmp>"],
    [ADDRESS, "<address>"],
  ];
}

function replaced(text: string, pairs: readonly [RegExp, string][]): string {
  return pairs.reduce((result, [from, to]) => result.replace(from, to), text);
}

const steady = (lines: string[]): string => clip(replaced(lines.join("\n"), VARYING), DETAIL_BYTES);

function lineInTrace(file: string, lines: readonly string[]): number | undefined {
  const [, line] = new RegExp(`${literally(file)}:(\\d+)`).exec(lines.join("\n")) ?? [];
  return line ? Number(line) : undefined;
}

export function wordingFor(folders: Folders): Wording {
  const { cwd } = folders;
  const places = varyingPlaces(folders);
  const clean = (text: string): string => replaced(redact(stripVTControlCharacters(text)), places);
  const linesOf = (text: string): string[] =>
    clean(text)
      .split(/\r?\n/)
      .map((line) => (line.length > LONGEST_SHOWN ? `${line.slice(0, 300)}…${line.slice(-100)}` : line))
      .filter((line) => line.trim() !== "" && !CHATTER.test(line));

  const excerpt = (output: string): string => steady(excerptOf(linesOf(output), DETAIL_BYTES));

  const whyNotLoaded = (detail: string | undefined, output: string): string => {
    if (detail === undefined) return excerpt(output);
    return [...gather((stack) => stack.output?.placeOfError?.(detail, output)), detail].join("\n");
  };

  const paths = new Map<string, string>();
  const shown = (path: string): string => {
    if (!paths.has(path)) paths.set(path, isAbsolute(path) ? relative(cwd, path) : path.replace(/^\.\//, ""));
    return paths.get(path) ?? path;
  };

  const failureOf = (result: Result, test: TestId, output: string): Failure => {
    const { kind = "test", source = result.file, blocking, stage } = result;
    const file = source && shown(source);
    const didNotLoad = kind === "load" || (blocking && !result.message);
    const lines = linesOf(didNotLoad ? whyNotLoaded(result.detail, output) : (result.detail ?? ""));
    const first = lines.find((text) => /^(E\s|\s*[\w.]*(Error|Exception)\b)/.test(text)) ?? lines[0];
    // A finding's rule, or the suite whose set-up failed.
    const about = kind === "test" ? [] : result.names.slice(result.file || kind === "finding" ? 0 : 1).filter(Boolean);
    const label = about.length > 0 ? `${clean(keyOf({ path: about }))}: ` : "";
    const message = oneLine(label + (clean(result.message ?? "") || first || "failed"), 300);
    // A test is known by its name, and a time in its failure may be the very value that it compares.
    const detail = kind === "test" ? clip(lines.join("\n"), DETAIL_BYTES) : steady(lines);
    const traced = file && kind !== "finding" ? lineInTrace(file, lines) : undefined;
    const line = traced ?? result.line;
    return {
      id: keyOf(test),
      kind,
      ...(kind === "finding" ? { rule: about[0] } : { test }),
      message,
      ...(file && { file }),
      ...(line && { line }),
      ...(detail && { detail }),
      ...(blocking && { blocking }),
      ...(stage !== undefined && { stage }),
    };
  };

  const idOf = (result: Result): TestId => {
    const part = (text: string): string => clean(text).replaceAll(/\s*\n\s*/g, " ");
    // A finding's text may count lines or branches, and that changes with edits that do not mend it.
    const text = result.kind === "finding" ? oneLine(clean(result.message ?? "").replaceAll(/\b\d+\b/g, "N"), 200) : "";
    const file = (result.file && part(shown(result.file))) || undefined;
    const names = [...result.names, text].filter(Boolean).map(part);
    const path = isLoadFailure(result) ? names.slice(0, file ? 0 : 1) : names;
    if (file) return { file, path };
    const isPackage = result.isPackage ?? isLoadFailure(result);
    return { path: path.length > 0 ? path : ["unnamed"], ...(isPackage && { isPackage }) };
  };

  const name: Wording["name"] = (results, output) => {
    const named = { passed: [] as TestId[], skipped: [] as TestId[], failures: [] as Failure[] };
    const withFreeId = numberer();
    const unloaded = new Set<string>();
    for (const result of results) {
      const first = idOf(result);
      const key = keyOf(first);
      if (isLoadFailure(result) && unloaded.has(key)) continue;
      if (isLoadFailure(result)) unloaded.add(key);
      const test = withFreeId(first);
      if (result.status === "failed") named.failures.push(failureOf(result, test, output));
      else named[result.status].push(test);
    }
    return named;
  };

  return { excerpt, name, listing: (text) => steady(linesOf(text).slice(0, 100)) };
}
