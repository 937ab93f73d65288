// What a run of one attempt costs on real projects, in plain runs of their checks.
//   npm run bench -- cost --project REPO --mend SCRIPT [--project … --mend …] [--tool NAME] [--env NAME[=VALUE]] [--rounds N]
// HEAD of each repository holds a fault, and its script mends that when `sh` runs it at the top of a clone.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import type { Settings } from "../src/core/settings.ts";
import { shellWord } from "../src/core/text.ts";
import { onPath } from "../src/system/files.ts";
import { CLI } from "../test/support/world.ts";
import { Scratch } from "./history/scratch.ts";

export const COST_OPTIONS = {
  project: { type: "string", multiple: true },
  mend: { type: "string", multiple: true },
  tool: { type: "string", multiple: true },
  env: { type: "string", multiple: true },
  rounds: { type: "string" },
} as const;

interface Options {
  project?: string[];
  mend?: string[];
  tool?: string[];
  env?: string[];
  rounds?: string;
}

/** In seconds. The CPU is that of every process which was waited for. */
interface Timed {
  cpu: number;
  wall: number;
  endedAt: number;
}

const fromUser = (path: string) => resolve(process.env.INIT_CWD ?? ".", path);
const median = (values: number[]) => {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
};

async function timed(scratch: Scratch, repo: string, line: string): Promise<Timed> {
  const [output, times] = [join(repo, "../output"), join(repo, "../times")];
  const script = `( ${line}\n) > ${output} 2>&1; status=$?; LC_ALL=C; times > ${times}; exit $status`;
  const began = Date.now();
  const { code } = await scratch.shell(repo, `exec bash -c ${shellWord(script)}`);
  const ended = Date.now();
  if (code !== 0) throw new Error(`\`${line}\` exited ${code}:\n${readFileSync(output, "utf8").slice(-3000)}`);
  const parts = [...readFileSync(times, "utf8").matchAll(/(\d+)m([\d.]+)s/g)];
  const cpu = parts.reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0);
  return { cpu, wall: (ended - began) / 1000, endedAt: ended / 1000 };
}

/** An agent that mends the fault, claims DONE, and notes when it left. */
function agentFor(repo: string, mend: string) {
  const [command, left] = [join(repo, "../agent"), join(repo, "../left")];
  const script = `#!/bin/sh\nsh ${shellWord(mend)} && echo DONE >> STATUS.md\ndate +%s.%N > ${left}\n`;
  writeFileSync(command, script, { mode: 0o755 });
  return { command, leftAt: () => Number(readFileSync(left, "utf8")) };
}

function withPawl(scratch: Scratch, mend: string, ...flags: string[]) {
  return scratch.inFolder(async (folder) => {
    const repo = scratch.checkOut(folder, "HEAD");
    const agent = agentFor(repo, mend);
    const argv = [process.execPath, CLI, "run", "--name=r", "--until=checks", "--max-iterations=1", ...flags];
    const run = await timed(scratch, repo, [...argv, "--agent-cmd", agent.command].map(shellWord).join(" "));
    if (!existsSync(join(folder, "left"))) throw new Error("The checks pass at HEAD, so there is no fault to mend.");
    const lines = readFileSync(join(repo, ".git/pawl/runs/r/journal.jsonl"), "utf8").trim().split("\n");
    const events = lines.map((line) => JSON.parse(line));
    const compared = events.find(({ step }) => step === "comparison");
    const experiment = compared ? (events.find(({ type }) => type === "measured").ms - compared.ms) / 1000 : 0;
    return { ...run, tail: run.endedAt - agent.leftAt(), experiment, settings: events[0].settings as Settings };
  });
}

/** Gives `use` a new clone that is set up, and the line that runs its checks one after another. */
function inSetUpClone<T>(
  scratch: Scratch,
  { setup, checks }: Settings,
  use: (repo: string, checks: string, setUpCpu: number) => Promise<T>,
) {
  return scratch.inFolder(async (folder) => {
    const repo = scratch.checkOut(folder, "HEAD");
    const activate = 'export PATH="$PWD/.venv/bin:$PATH"';
    const { cpu } = await timed(scratch, repo, `${activate}; ${setup || ":"}`);
    const each = checks.map(({ run }) => `sh -c ${shellWord(run)} || ok=`);
    return use(repo, `{ ${activate}; ok=1; ${each.join("; ")}; [ $ok ]; }`, cpu);
  });
}

async function oneRound(scratch: Scratch, mend: string, settings: Settings) {
  const plain = await inSetUpClone(scratch, settings, async (repo, checks, setUpCpu) => {
    await timed(scratch, repo, `sh ${shellWord(mend)}`);
    return { ...(await timed(scratch, repo, checks)), setUpCpu };
  });
  const pawl = await withPawl(scratch, mend);
  const loop = await inSetUpClone(scratch, settings, async (repo, checks) => {
    const agent = agentFor(repo, mend);
    const commit = "rm STATUS.md; git -c user.name=a -c user.email=a@b commit -qam attempt";
    const run = await timed(scratch, repo, `${checks} || { ${agent.command}; ${commit}; ${checks}; }`);
    return { ...run, tail: run.endedAt - agent.leftAt() };
  });
  return {
    "a plain run (s)": plain.wall,
    // The workspace's and the proof's. One that had to be made again counts against pawl.
    "pawl, CPU, two set-ups aside": (pawl.cpu - 2 * plain.setUpCpu) / plain.cpu,
    "pawl, CPU, with its set-ups": pawl.cpu / plain.cpu,
    "pawl, from the agent's exit to the end": pawl.tail / plain.wall,
    "shell loop, CPU, set-up aside": loop.cpu / plain.cpu,
    "shell loop, from the agent's exit to the end": loop.tail / plain.wall,
  };
}

type Figures = Record<string, number>;

const mediansOf = (all: Figures[]): Figures =>
  Object.fromEntries(Object.keys(all[0]).map((label) => [label, median(all.map((it) => it[label]))]));

async function costOf(project: string, mend: string, { tool = [], env = [], rounds = "3" }: Options): Promise<Figures> {
  const scratch = new Scratch(CLI);
  try {
    const hasSandbox = onPath("bwrap") !== undefined;
    for (const name of hasSandbox ? [...tool, "bwrap"] : tool) scratch.addTool(name);
    for (const entry of env) scratch.addVariable(entry);
    scratch.copyHistory(project);
    // This run also fills the package caches. Only the sandbox gives a clone cause for the baseline's experiment.
    const { settings, experiment } = await withPawl(scratch, mend, ...(hasSandbox ? ["--sandbox"] : []));
    const all: Figures[] = [];
    for (let round = 0; round < Number(rounds); round++) all.push(await oneRound(scratch, mend, settings));
    const figures = mediansOf(all);
    if (hasSandbox) figures["pawl, the experiment in the sandbox"] = experiment / figures["a plain run (s)"];
    return figures;
  } finally {
    scratch.remove();
  }
}

export async function checkTime(options: Options) {
  const { project: projects = [], mend: scripts = [], rounds = "3" } = options;
  if (projects.length !== scripts.length) throw new Error("Give one --mend SCRIPT for each --project REPO.");
  if (!/^[1-9]\d*$/.test(rounds)) throw new Error(`--rounds takes a whole number above 0, and got "${rounds}".`);
  if (projects.length === 0) return { "not measured": "give --project REPO --mend SCRIPT" };
  const rows: [string, Figures][] = [];
  const failures: [string, string][] = [];
  for (const [index, project] of projects.map(fromUser).entries()) {
    console.error(`Measuring ${basename(project)}`);
    await costOf(project, fromUser(scripts[index]), options).then(
      (figures) => rows.push([basename(project), figures]),
      (error: Error) => failures.push([`${basename(project)}: FAILED`, error.message]),
    );
  }
  if (failures.length > 0) process.exitCode = 1;
  if (rows.length > 1) rows.push([`median of ${rows.length}`, mediansOf(rows.map(([, figures]) => figures))]);
  const lines = rows.flatMap(([name, figures]) =>
    Object.entries(figures).map(([label, value]) => [`${name}: ${label}`, value.toFixed(2)]),
  );
  return Object.fromEntries([...lines, ...failures]);
}
