// Flags win over a job, a job over pawl.yaml, and pawl.yaml over what is detected.
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { DEFAULT_LIMITS } from "../core/ceilings.ts";
import { Refusal } from "../core/errors.ts";
import {
  type AgentChoice,
  agentsOf,
  type Check,
  DEFAULT_GOAL,
  LIST_GOAL,
  LONGEST_GOAL,
  type Settings,
  teamOf,
} from "../core/settings.ts";
import { digest, some } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { readText, readTyped } from "../system/files.ts";
import { shipped } from "../system/package.ts";
import { checkListOf } from "./checks.ts";
import { type Detection, detectLater } from "./detect.ts";
import { loadConfig } from "./load.ts";
import type { Config, Layer } from "./schema.ts";

const WIDEST = 16;

export interface Request {
  cwd: string;
  /** Paths in these are relative to `cwd`. */
  flags: Layer;
  config?: string;
  job?: string;
  /** For a caller that resolves the same settings again and again. */
  detected?: () => Detection;
}

export function defined<T extends object>(object: T): Partial<T> {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as Partial<T>;
}

function goalOf(layer: Layer | undefined, dir: string): { goal: string; file?: string } {
  if (layer?.goal !== undefined) {
    if (Buffer.byteLength(layer.goal) > LONGEST_GOAL)
      throw new Refusal(`The goal is longer than the limit of ${LONGEST_GOAL} bytes.`);
    return { goal: layer.goal };
  }
  const file =
    layer?.prompt ?? ["PROMPT.md", ".ralph/PROMPT.md"].map((name) => join(dir, name)).find((path) => existsSync(path));
  if (!file) return { goal: DEFAULT_GOAL };
  const goal = readTyped(file, LONGEST_GOAL)?.trim();
  if (goal === undefined) throw new Refusal(`The prompt file ${file} does not exist.`);
  if (goal === "") throw new Refusal(`The prompt file ${file} is empty. Write the goal in it.`);
  if (goal.includes("\0")) throw new Refusal(`The prompt file ${file} is not UTF-8 text. Save it as UTF-8.`);
  return { goal, file };
}

export function ladderOf(agents: readonly AgentChoice[], { model, parallel, sandbox }: Layer): AgentChoice[] {
  const confine = (choice: AgentChoice): AgentChoice =>
    sandbox && choice.command ? { ...choice, confined: true } : choice;
  return agents.map((choice, index) => {
    const rung = {
      parallel,
      ...confine(choice),
      with: choice.with?.map(confine),
      ...(index === 0 && model && { model }),
    };
    if (teamOf(rung).length > WIDEST) throw new Refusal(`At most ${WIDEST} attempts can run side by side.`);
    return rung;
  });
}

/** With no agent of its own, it is the first agent with these options. */
export function examinerOf([first]: readonly AgentChoice[], { examiner, sandbox }: Layer): AgentChoice | undefined {
  if (!examiner || !first) return undefined;
  const { parallel: _parallel, with: _with, ...base } = first;
  const choice = examiner.use ? { ...examiner, use: examiner.use } : { ...base, ...defined(examiner) };
  if (choice.use === "command" && !examiner.command)
    throw new Refusal(
      '"examiner" names a model, and an agent that is a command has none. Give it { command: "..." } or an agent\'s name.',
    );
  return sandbox && choice.command ? { ...choice, confined: true } : choice;
}

/** A goal that asks for no more than passing checks. */
function isOnlyChecks(goal: string): boolean {
  const plain = (text: string): string =>
    text
      .toLowerCase()
      .replaceAll(/\s+/g, " ")
      .replaceAll(/^[\s#]+|[\s.!]+$/g, "");
  return [DEFAULT_GOAL, "make the tests pass", readText(shipped("PROMPT.md.example")) ?? ""]
    .map(plain)
    .includes(plain(goal));
}

export function sandboxOf(
  agents: Pick<Settings, "ladder" | "examiner">,
  wanted: Layer["sandbox"],
): Settings["sandbox"] {
  const byName = agentsOf(agents).some(({ use }) => use !== "command");
  return (
    (wanted ?? byName) && { network: true, write: [], hide: [], ...(typeof wanted === "object" && defined(wanted)) }
  );
}

/** `--unprotect` adds to the file's list. Its globs start where the command was typed, and the list's in the run's folder. */
export function globsFrom(dir: string, { cwd, flags }: Pick<Request, "cwd" | "flags">): string[] {
  return (flags.unprotect ?? []).map((glob) => join(relative(dir, realpathSync(cwd)), glob));
}

/** A digest of each setting that the file gives a run, by its key. Each limit counts by itself, as each has a flag. */
export function digestsOf(config: Config, job?: string): Record<string, string> {
  const { jobs, daemon: _daemon, $schema: _schema, ...top } = config;
  const { cron: _cron, timezone: _zone, watch: _watch, debounce: _debounce, ...own } = jobs?.[job ?? ""] ?? {};
  const layers = [top, own].map(({ limits = {}, ...rest }): Record<string, unknown> => {
    return { ...rest, ...Object.fromEntries(Object.entries(limits).map(([name, value]) => [`limits.${name}`, value])) };
  });
  const keys = new Set(layers.flatMap((layer) => Object.keys(defined(layer))));
  return Object.fromEntries([...keys].map((key) => [key, digest(JSON.stringify(layers.map((layer) => layer[key])))]));
}

export interface Resolved {
  settings: Settings;
  /** The revision to start from, if one was given. */
  base?: string;
  /** Those that were given. */
  limits: Layer["limits"];
  configured: Record<string, string>;
  /** The checks that would have run but for `--check`. */
  leftOut: Check[];
  /** What detection passed over, if it chose the checks. */
  notices: string[];
  /** Test files that none of the checks runs, if detection chose them all. */
  unrun: string[];
}

/** `chooseAgent` is asked when none is named. */
export async function resolveSettings(
  repo: Repository,
  request: Request,
  chooseAgent: () => Promise<AgentChoice[]>,
): Promise<Resolved> {
  const { root } = repo;
  const { config, path, dir } = await loadConfig(root, request.cwd, request.config);
  const job = request.job === undefined ? {} : config.jobs?.[request.job];
  if (!job)
    throw new Refusal(
      `There is no job "${request.job}". The jobs: ${some(Object.keys(config.jobs ?? {}), 10) || "none"}.`,
    );
  const anchored = (layer: Layer, from: string): Layer =>
    defined({
      ...layer,
      prompt: layer.prompt && resolve(from, layer.prompt),
      tasks: layer.tasks && resolve(from, layer.tasks),
    });
  const layers = [
    anchored(config, dirname(path ?? dir)),
    anchored(job, dirname(path ?? dir)),
    anchored(request.flags, realpathSync(request.cwd)),
  ];
  const all: Layer = Object.assign({}, ...layers);
  const merged = <Key extends "limits" | "approve" | "hooks" | "permissions" | "notify">(
    key: Key,
  ): NonNullable<Layer[Key]> => Object.assign({}, ...layers.map((layer) => defined(layer[key] ?? {})));
  // `--sandbox` turns it on, and leaves its bounds as the file has them.
  const sandbox =
    all.sandbox === true ? (layers.findLast((it) => typeof it.sandbox === "object")?.sandbox ?? true) : all.sandbox;

  const found = request.detected ?? detectLater(dir, repo);
  const { goal, file } = goalOf(
    layers.findLast((layer) => layer.goal ?? layer.prompt),
    dir,
  );
  const ladder = ladderOf(all.agent?.length ? all.agent : await chooseAgent(), all);
  const examiner = examinerOf(ladder, all);
  const given = { ...all, iterations: merged("limits").iterations };
  const isUnattended = request.job !== undefined || all.inPlace === true;
  const until = all.until ?? (isUnattended || isOnlyChecks(goal) ? "checks" : "goal");
  const also = layers.flatMap((layer) => layer.also ?? []);
  const usualChecks = all.checks ?? found().checks;
  const checks = checkListOf([...usualChecks, ...also]);
  const added = checks.filter((check) => !usualChecks.some(({ run }) => run === check.run));
  const fromRoot = (it?: string): string | undefined => it && relative(root, it);
  const settings: Settings = {
    folder: relative(root, dir),
    configFile: fromRoot(path),
    promptFile: fromRoot(file),
    tasksFile: fromRoot(all.tasks),
    goal: goal === DEFAULT_GOAL && all.tasks ? LIST_GOAL : goal,
    detected: (["checks", "setup", "agent", "until", "iterations"] as const).filter((key) => given[key] === undefined),
    until,
    redFirstTasks: all.redFirst ?? false,
    checksToCome:
      (!all.checks && found().checks.length === 0 && (until === "goal" || all.redFirst === true || !!all.tasks)) ||
      undefined,
    examiner,
    redFirst: all.redFirst ?? false,
    inPlace: all.inPlace ?? false,
    ladder,
    lanes: all.lanes,
    setup: all.setup ?? found().setup,
    copy: [...(all.copy ?? []), ...(all.setup ? [] : found().copy)],
    tolerate: all.tolerate,
    heldBack: all.heldBack,
    prepare: all.prepare,
    checks,
    also: added.length > 0 ? added.map(({ name }) => name) : undefined,
    optional: all.checks || found().optional.length === 0 ? undefined : found().optional,
    protect: all.protect ?? [],
    unprotect: [...((Object.assign({}, ...layers.slice(0, -1)) as Layer).unprotect ?? []), ...globsFrom(dir, request)],
    limits: { ...DEFAULT_LIMITS, ...merged("limits") },
    approve: { finish: false, tests: false, paths: [], ...merged("approve") },
    hooks: merged("hooks"),
    sandbox: sandboxOf({ ladder, examiner }, sandbox),
    passEnv: all.passEnv ?? [],
    permissions: { allow: [], ask: [], deny: [], ...merged("permissions") },
    mcp: all.mcp ?? {},
    prices: all.prices ?? {},
    push: all.push ?? all.pr ?? false,
    pr: all.pr === true && all.push !== false,
    notify: { desktop: false, ...merged("notify") },
  };
  const usual = request.flags.checks ? (job.checks ?? config.checks ?? found().checks) : [];
  const leftOut = usual.filter(({ run }) => !settings.checks.some((check) => check.run.includes(run)));
  return {
    settings,
    leftOut,
    notices: all.checks ? [] : found().notices,
    unrun: all.checks || also.length > 0 ? [] : found().unrun,
    base: all.base,
    limits: merged("limits"),
    configured: digestsOf(config, request.job),
  };
}

export function refuseUnfitLanes({ lanes = 1, tasksFile, inPlace, ladder }: Settings): void {
  if (lanes === 1) return;
  if (lanes > WIDEST) throw new Refusal(`At most ${WIDEST} lanes can run side by side, and ${lanes} were asked for.`);
  if (!tasksFile) throw new Refusal("--lanes works several tasks at once, so it needs a list: --tasks FILE.");
  if (inPlace) throw new Refusal("--in-place has one workspace, so it cannot go with --lanes.");
  if (ladder.some((rung) => teamOf(rung).length > 1))
    throw new Refusal("--lanes gives each agent a task of its own, and --parallel gives all the same. Choose one.");
}

export function testsNotRun(files: readonly string[]): Refusal {
  const advice = 'Give the command that does with --also "COMMAND", or list the checks under "checks" in pawl.yaml.';
  return new Refusal(`The repository has tests, such as ${some(files, 2)}, and no detected check runs them. ${advice}`);
}

export function noChecks(): Refusal {
  return new Refusal(
    'No checks were given, and none was detected here. Pass --check "npm test", or list them under "checks" in pawl.yaml. To start a project from nothing, give a goal.',
  );
}
