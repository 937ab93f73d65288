// The settings of a run: what its layers give, and else what is detected or usual.
import { existsSync, realpathSync } from "node:fs";
import { join, relative } from "node:path";
import { DEFAULT_LIMITS } from "../core/ceilings.ts";
import { Refusal } from "../core/errors.ts";
import {
  type AgentChoice,
  agentsOf,
  DEFAULT_GOAL,
  LIST_GOAL,
  LONGEST_GOAL,
  type Settings,
  teamOf,
} from "../core/settings.ts";
import { digest } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { readText, readTyped } from "../system/files.ts";
import { shipped } from "../system/package.ts";
import { chooseChecks, type ChosenChecks } from "./checks.ts";
import { type Detection, detectLater } from "./detect.ts";
import { defined, type Layers, layersOf, strongest, strongestIn, wantedSandbox } from "./layers.ts";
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

function goalOf(layers: Layers, dir: string): { goal: string; file?: string } {
  const layer = layers.findLast(({ goal, prompt }) => goal ?? prompt);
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

/** The user's own program is confined only where a sandbox was asked for. */
function confinedIf(sandbox: Layer["sandbox"], choice: AgentChoice): AgentChoice {
  return sandbox && choice.command ? { ...choice, confined: true } : choice;
}

export function ladderOf(agents: readonly AgentChoice[], { model, parallel, sandbox }: Layer): AgentChoice[] {
  return agents.map((choice, index) => {
    const rung = {
      parallel,
      ...confinedIf(sandbox, choice),
      with: choice.with?.map((other) => confinedIf(sandbox, other)),
      ...(index === 0 && model && { model }),
    };
    if (teamOf(rung).length > WIDEST) throw new Refusal(`At most ${WIDEST} attempts can run side by side.`);
    return rung;
  });
}

/** With no agent of its own, it is the first agent with these options. */
function examinerOf([first]: readonly AgentChoice[], { examiner, sandbox }: Layer): AgentChoice | undefined {
  if (!examiner || !first) return undefined;
  const { parallel: _parallel, with: _with, ...base } = first;
  const choice = examiner.use ? { ...examiner, use: examiner.use } : { ...base, ...defined(examiner) };
  if (choice.use === "command" && !examiner.command)
    throw new Refusal(
      '"examiner" names a model, and an agent that is a command has none. Give it { command: "..." } or an agent\'s name.',
    );
  return confinedIf(sandbox, choice);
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

export interface Resolved extends Pick<ChosenChecks, "leftOut" | "notices" | "unrun"> {
  settings: Settings;
  /** The revision to start from, if one was given. */
  base?: string;
  /** Those that were given. */
  limits: Layer["limits"];
  configured: Record<string, string>;
}

const unlessEmpty = (names: string[]): string[] | undefined => (names.length > 0 ? names : undefined);

/** `chooseAgent` is asked when none is named. */
export async function resolveSettings(
  repo: Repository,
  request: Request,
  chooseAgent: () => Promise<AgentChoice[]>,
): Promise<Resolved> {
  const loaded = await loadConfig(repo.root, request.cwd, request.config);
  const { config, path, dir } = loaded;
  const layers = layersOf(loaded, request);
  const all = strongest(layers);
  const limits = strongestIn(layers, "limits");
  const found = request.detected ?? detectLater(dir, repo);

  const { goal, file } = goalOf(layers, dir);
  const isUnattended = request.job !== undefined || all.inPlace === true;
  const until = all.until ?? (isUnattended || isOnlyChecks(goal) ? "checks" : "goal");
  const hasWork = until === "goal" || all.redFirst === true || all.tasks !== undefined;
  const ladder = ladderOf(all.agent?.length ? all.agent : await chooseAgent(), all);
  const examiner = examinerOf(ladder, all);
  const { checks, added, optional, isUndetected, leftOut, notices, unrun } = chooseChecks(layers, found, dir);

  const given = { ...all, iterations: limits.iterations };
  const fromRoot = (it?: string): string | undefined => it && relative(repo.root, it);
  const settings: Settings = {
    folder: relative(repo.root, dir),
    configFile: fromRoot(path),
    promptFile: fromRoot(file),
    tasksFile: fromRoot(all.tasks),
    goal: goal === DEFAULT_GOAL && all.tasks ? LIST_GOAL : goal,
    detected: (["checks", "setup", "agent", "until", "iterations"] as const).filter((key) => given[key] === undefined),
    until,
    redFirstTasks: all.redFirst ?? false,
    checksToCome: (isUndetected && hasWork) || undefined,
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
    also: unlessEmpty(added),
    optional: unlessEmpty(optional),
    protect: all.protect ?? [],
    unprotect: [...(strongest(layers.slice(0, -1)).unprotect ?? []), ...globsFrom(dir, request)],
    limits: { ...DEFAULT_LIMITS, ...limits },
    approve: { finish: false, tests: false, paths: [], ...strongestIn(layers, "approve") },
    hooks: strongestIn(layers, "hooks"),
    sandbox: sandboxOf({ ladder, examiner }, wantedSandbox(layers)),
    passEnv: all.passEnv ?? [],
    permissions: { allow: [], ask: [], deny: [], ...strongestIn(layers, "permissions") },
    mcp: all.mcp ?? {},
    prices: all.prices ?? {},
    push: all.push ?? all.pr ?? false,
    pr: all.pr === true && all.push !== false,
    notify: { desktop: false, ...strongestIn(layers, "notify") },
  };
  return { settings, leftOut, notices, unrun, base: all.base, limits, configured: digestsOf(config, request.job) };
}

export function refuseUnfitLanes({ lanes = 1, tasksFile, inPlace, ladder }: Settings): void {
  if (lanes === 1) return;
  if (lanes > WIDEST) throw new Refusal(`At most ${WIDEST} lanes can run side by side, and ${lanes} were asked for.`);
  if (!tasksFile) throw new Refusal("--lanes works several tasks at once, so it needs a list: --tasks FILE.");
  if (inPlace) throw new Refusal("--in-place has one workspace, so it cannot go with --lanes.");
  if (ladder.some((rung) => teamOf(rung).length > 1))
    throw new Refusal("--lanes gives each agent a task of its own, and --parallel gives all the same. Choose one.");
}

export function noChecks(): Refusal {
  return new Refusal(
    'No checks were given, and none was detected here. Pass --check "npm test", or list them under "checks" in pawl.yaml. To start a project from nothing, give a goal.',
  );
}
