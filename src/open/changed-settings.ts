// Settings that were changed before a resume are applied, or refused by name.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../config/load.ts";
import { digestsOf, ladderOf, resolveSettings } from "../config/settings.ts";
import { Refusal } from "../core/errors.ts";
import type { Limits, Settings } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import { isUncommitted } from "../core/state/work.ts";
import type { Repository } from "../git/repository.ts";
import { redactedJson } from "../system/secrets.ts";

/** What a resume goes on with. */
export interface Changes {
  settings: Partial<Settings>;
  /** The settings file's digests as they are now. */
  configured?: Record<string, string>;
}

/** These can only be given in the file, apart from `unprotect` and `lanes`, and take effect with the next attempt. */
export const APPLIED = [
  "protect",
  "unprotect",
  "approve",
  "hooks",
  "passEnv",
  "permissions",
  "mcp",
  "prices",
  "notify",
  "setup",
  "copy",
  "tolerate",
  "heldBack",
  "lanes",
] as const;

/** The evidence so far was gathered under these, so they hold for the whole run. */
const FIXED: Record<string, (settings: Settings) => unknown> = {
  goal: ({ promptFile, goal }) => promptFile ?? goal,
  prompt: ({ promptFile }) => promptFile,
  checks: ({ checks }) => checks,
  also: ({ checks }) => checks,
  until: ({ until }) => until,
  tasks: ({ tasksFile }) => tasksFile,
  redFirst: ({ redFirst }) => redFirst,
  prepare: ({ prepare }) => prepare,
  inPlace: ({ inPlace }) => inPlace,
  folder: ({ folder }) => folder,
};

/** The keys whose values a run cannot change to those of `wanted`. */
export function fixedDifferences(settings: Settings, wanted: Settings): string[] {
  const differs = (read: (it: Settings) => unknown): boolean =>
    redactedJson([read(settings)]) !== redactedJson([read(wanted)]);
  return Object.entries(FIXED).flatMap(([key, read]) =>
    differs(read) && !(key === "until" && wanted.detected.includes(key)) ? key : [],
  );
}

export function pick<Key extends keyof Settings>(settings: Settings, keys: readonly Key[]): Partial<Settings> {
  return Object.fromEntries(keys.map((key) => [key, settings[key]]));
}

/** In place, a run that was cut off has left the checkout with an agent's files in it, a settings file among them. */
export const mayBeAnAgents = ({ settings, work, ended }: State): boolean =>
  settings.inPlace && (!ended || isUncommitted(work));

/** A run of format 1 recorded no digests. Its file is taken to have been as committed, or else as it is for what a flag can give. */
async function firstDigests(
  repo: Repository,
  { settings, origin }: State,
  now: Record<string, string>,
): Promise<Record<string, string>> {
  if (!settings.configFile) return {};
  const text = await repo.file(origin.commit, settings.configFile);
  if (text !== undefined) {
    const { parseConfig } = await import("../config/parse.ts");
    return digestsOf(parseConfig(settings.configFile, text.replace(/^\uFEFF/, "")), origin.job);
  }
  const fileOnly: readonly string[] = [...APPLIED, "prepare"];
  return Object.fromEntries(Object.entries(now).filter(([key]) => !fileOnly.includes(key)));
}

/** What has changed in the settings file since the run last read it. */
export async function changesInFile(repo: Repository, state: State): Promise<Changes> {
  const { settings, origin, run } = state;
  const cwd = join(repo.root, settings.folder);
  const config = settings.configFile && join(repo.root, settings.configFile);
  // Another machine, or another branch, may lack the file.
  if (!existsSync(config ?? cwd) || !existsSync(cwd) || mayBeAnAgents(state)) return { settings: {} };
  const { config: file } = await loadConfig(repo.root, cwd, config);
  const layer = { ...file, ...file.jobs?.[origin.job ?? ""] };
  const configured = digestsOf(file, origin.job);
  const earlier = state.configured ?? (await firstDigests(repo, state, configured));
  const changed = new Set(Object.keys({ ...earlier, ...configured }).filter((key) => earlier[key] !== configured[key]));
  if (changed.size === 0) return { settings: {}, configured };

  const request = { cwd, config, job: origin.job, flags: {} };
  const { settings: wanted } = await resolveSettings(repo, request, async () => settings.ladder);
  const refused = fixedDifferences(settings, wanted).filter((key) => changed.has(key) || key === "folder");
  if (changed.has("base")) refused.push("base");
  if (refused.length > 0) {
    const keys = refused.map((key) => `"${key}"`).join(", ");
    throw new Refusal(
      `${wanted.configFile} has changed ${keys} since run ${run} began, and a run cannot change that. Put it back, or start a new run.`,
    );
  }

  const changedLimits = [...changed].flatMap((key) =>
    key.startsWith("limits.") ? (key.slice(7) as keyof Limits) : [],
  );
  const limits = {
    ...settings.limits,
    ...Object.fromEntries(changedLimits.map((name) => [name, wanted.limits[name]])),
  };
  const newAgent = ["agent", "model", "parallel"].some((key) => changed.has(key));
  return {
    configured,
    settings: {
      ...pick(wanted, ["configFile", ...APPLIED.filter((key) => changed.has(key))]),
      ...((changed.has("push") || changed.has("pr")) && pick(wanted, ["push", "pr"])),
      ...((newAgent || changed.has("sandbox")) && {
        ladder: changed.has("agent") ? wanted.ladder : ladderOf(settings.ladder, layer),
      }),
      ...((changed.has("sandbox") || ((newAgent || changed.has("examiner")) && !settings.sandbox)) && {
        sandbox: wanted.sandbox,
      }),
      ...((changed.has("examiner") || newAgent) && pick(wanted, ["examiner"])),
      ...(changed.has("limits.iterations") && { detected: settings.detected.filter((key) => key !== "iterations") }),
      limits,
    },
  };
}
