// A revision's own checks, and what they say with no pawl around them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import type { Commit, Scratch } from "./scratch.ts";

/** What the user gave in place of detection. */
export interface Given {
  checks?: string[];
  setup?: string;
}

/** As in pawl.yaml. A detected check may have more keys, such as `lock`, which are passed on as they are. */
interface Check {
  name: string;
  run: string;
}

interface Project {
  checks: Check[];
  setup?: string;
}

type BareRun = { kind: "setup-failed"; setup: string } | { kind: "ran"; codes: Map<string, number | null> };

const CANNOT_START = [126, 127];

/** Asks the build under test what it detects in a fresh checkout, and leaves that checkout as it was. */
export async function projectIn(scratch: Scratch, repo: string, given: Given): Promise<Project> {
  const checks = given.checks?.map((run) => ({ name: run, run }));
  if (checks && given.setup) return { checks, setup: given.setup };

  const { code, stderr } = await scratch.pawl(repo, "init");
  if (code !== 0) throw new Error(`pawl init failed: ${stderr}`);
  const detected: { checks?: (Check | string)[] | null; setup?: string } = parse(
    readFileSync(join(repo, "pawl.yaml"), "utf8"),
  );
  scratch.git(repo, "clean", "-fdxq");
  const named = (detected.checks ?? []).map((it) => (typeof it === "string" ? { name: it, run: it } : it));
  return { checks: checks ?? named, setup: given.setup ?? detected.setup };
}

function runBare(scratch: Scratch, revision: string, given: Given): Promise<BareRun> {
  return scratch.inFolder(async (folder) => {
    const repo = scratch.checkOut(folder, revision);
    const { checks, setup } = await projectIn(scratch, repo, given);
    if (setup && (await scratch.shell(repo, setup)).code !== 0) return { kind: "setup-failed", setup };
    const codes = new Map<string, number | null>();
    for (const { name, run } of checks) codes.set(name, (await scratch.shell(repo, run)).code);
    return { kind: "ran", codes };
  });
}

/**
 * Why a commit that did not land says nothing about the judge, if that is so. Only exit statuses are compared, so a
 * check that fails at the parent too excuses nothing, and the commit counts against pawl.
 */
export async function reasonToLeaveOut(scratch: Scratch, commit: Commit, given: Given): Promise<string | undefined> {
  const before = await runBare(scratch, commit.parent, given);
  if (before.kind === "setup-failed") return `the set-up fails at its parent: ${before.setup}`;
  for (const [name, code] of before.codes) {
    if (code !== null && CANNOT_START.includes(code)) return `a check cannot start at its parent: ${name}`;
  }

  const after = await runBare(scratch, commit.id, given);
  if (after.kind === "setup-failed") return `run bare, it breaks the set-up: ${after.setup}`;
  for (const [name, code] of after.codes) {
    if (code !== 0 && before.codes.get(name) === 0) return `run bare, it breaks a check: ${name}`;
  }
  return undefined;
}
