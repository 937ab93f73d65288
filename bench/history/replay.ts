// One commit as an attempt: pawl starts at its parent, and the branch that results is compared with the commit.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { agentScript, MARKER, quote } from "./agent.ts";
import { projectIn, reasonToLeaveOut, type Given } from "./checks.ts";
import type { Commit, Scratch } from "./scratch.ts";

export type Landing = "whole" | "proposal" | "in part" | "not landed" | "left out";

/** The part of pawl's result that is read here. A build from before proposals has no such field. */
interface Result {
  outcome: string;
  reason: string;
  branch: string | null;
  attempts: { n: number; verdict: string; reason: string; landed: boolean }[];
  proposals?: { reason: string; files: string[] }[];
}

export interface Row extends Commit {
  landing: Landing;
  /** Why the commit is left out of the count. */
  leftOut?: string;
  /** The paths in which the branch differs from the commit. */
  differs: string[];
  /** Absent where pawl was not started. */
  result?: Result;
  seconds: number;
}

interface Options extends Given {
  keep?: string;
}

type Finding = Pick<Row, "landing" | "leftOut" | "differs" | "result">;

const SETTINGS = "pawl-history.yaml";

export function needsNoPerson({ landing, result }: Finding): boolean {
  return landing === "whole" && result?.outcome !== "needs-person";
}

export function replay(scratch: Scratch, commit: Commit, options: Options): Promise<Row> {
  const began = performance.now();
  return scratch.inFolder(async (folder) => {
    const finding = await attempt(scratch, commit, folder, options);
    if (options.keep && finding.result && !needsNoPerson(finding)) {
      scratch.keep(folder, join(options.keep, commit.id.slice(0, 10)));
    }
    return { ...commit, ...finding, seconds: Math.round((performance.now() - began) / 100) / 10 };
  });
}

async function attempt(scratch: Scratch, commit: Commit, folder: string, given: Given): Promise<Finding> {
  const repo = scratch.checkOut(folder, commit.parent);
  const differences = (from: string, to: string): string[] => {
    const paths = scratch.git(repo, "diff-tree", "-r", "-z", "--name-only", from, to).split("\0");
    return paths.filter((path) => path !== "" && path !== MARKER);
  };
  if (differences(commit.parent, commit.id).length === 0) {
    return { landing: "left out", leftOut: "it is empty", differs: [] };
  }
  const { checks } = await projectIn(scratch, repo, given);
  if (checks.length === 0) return { landing: "left out", leftOut: "its parent has no checks", differs: [] };

  // A detected set-up is not written down, so that pawl detects it again when a commit changes the package manager.
  const settings = { checks: [...checks, { name: "goal", run: `test -f ${MARKER}` }], setup: given.setup };
  writeFileSync(join(repo, SETTINGS), stringify(settings));
  mkdirSync(join(repo, ".git/info"), { recursive: true });
  appendFileSync(join(repo, ".git/info/exclude"), `\n/${SETTINGS}\n`);
  writeFileSync(join(folder, "agent.sh"), agentScript(commit, scratch.history, folder));
  const result = await runPawl(scratch, repo, folder);

  const tip = result.branch ?? commit.parent;
  const differs = differences(commit.id, tip);
  if (differs.length === 0) return { landing: result.proposals?.length ? "proposal" : "whole", differs, result };
  if (differences(commit.parent, tip).length > 0) return { landing: "in part", differs, result };
  const leftOut = await reasonToLeaveOut(scratch, commit, given);
  return { landing: leftOut ? "left out" : "not landed", leftOut, differs, result };
}

async function runPawl(scratch: Scratch, repo: string, folder: string): Promise<Result> {
  const agent = `sh ${quote(join(folder, "agent.sh"))}`;
  const flags = ["--name", "replay", "--config", SETTINGS, "--agent-cmd", agent, "--max-iterations", "2", "--json"];
  const { code, stdout, stderr } = await scratch.pawl(repo, "run", "make the checks pass", ...flags);
  writeFileSync(join(folder, "result.json"), stdout);
  writeFileSync(join(folder, "output.txt"), stderr);
  await scratch.pawl(repo, "clean");

  // A refusal or a crash gives no result. That counts against pawl, like any other commit that did not land.
  if (stdout.trim() === "") return { outcome: `exit ${code}`, reason: stderr.trim(), branch: null, attempts: [] };
  const { outcome, reason, branch, attempts, proposals }: Result = JSON.parse(stdout);
  return { outcome, reason, branch, attempts, proposals };
}
