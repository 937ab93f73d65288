// Running checks on the user's starting code, with some of the workspace's differences made up for.
import { join } from "node:path";
import { schedule, withPrerequisites } from "../../checks/schedule.ts";
import { underKnownNames } from "../../core/changing-names.ts";
import { type Difference, isOfSandbox, type Trial } from "../../core/differences.ts";
import { byName, type CheckEvidence, type Evidence } from "../../core/evidence.ts";
import { SET_UP } from "../../core/regressions.ts";
import type { Settings } from "../../core/settings.ts";
import { type Brought, withBrought } from "../../core/state/brought.ts";
import { confine } from "../../workspace/confine.ts";
import type { Problem } from "../../workspace/provision.ts";
import { type SetUp, TRIAL, Workspace } from "../../workspace/workspace.ts";
import { runIn } from "../measure.ts";
import type { Run } from "../run.ts";

const namesOf = (given: readonly Difference[], ...kinds: Difference["kind"][]): string[] =>
  given.filter(({ kind }) => kinds.includes(kind)).map(({ name }) => name);

export function toBring(given: readonly Difference[]): Brought {
  return { files: namesOf(given, "file", "copy", "output", "secret"), beside: namesOf(given, "beside") };
}

function loosened(settings: Settings, given: readonly Difference[]): Settings {
  const { sandbox, passEnv } = settings;
  const bounds = sandbox && {
    ...sandbox,
    write: [...sandbox.write, ...namesOf(given, "path")],
    network: namesOf(given, "network").length > 0 || sandbox.network,
  };
  return {
    ...settings,
    passEnv: [...passEnv, ...namesOf(given, "variable")],
    sandbox: namesOf(given, "sandbox").length === 0 && bounds,
  };
}

/** The run with its logs where no agent is shown them, since a trial may print secrets that pawl cannot mask. */
export function apart(run: Run): Run {
  return { ...run, folder: { ...run.folder, logs: join(run.folder.workspaces, "trial-logs") } };
}

/** A set-up's result, in the shape of a check's. */
export function setUpEvidence({ folder }: Run, problem?: { message: string; detail?: string }): CheckEvidence {
  return {
    name: SET_UP,
    status: problem ? "failed" : "passed",
    exitCode: problem ? 1 : 0,
    passed: [],
    skipped: [],
    failures: problem ? [{ id: SET_UP, kind: "check", message: problem.message, detail: problem.detail }] : [],
    log: join(folder.logs, "set-up.log"),
    ms: 0,
  };
}

/** A workspace that no agent ever sees, since it may hold secrets. */
export async function inTrialWorkspace<T>(
  run: Run,
  given: readonly Difference[],
  setUp: SetUp,
  use: (workspace: Workspace, problem?: Problem) => Promise<T> | T,
): Promise<T> {
  const { state, repo, folder, journal, control } = apart(run);
  const workspace = new Workspace(repo, folder, journal, TRIAL, {
    settings: loosened(state.settings, given),
    brought: withBrought(state.branch.brought, toBring(given)),
  });
  await workspace.remove();
  try {
    return await use(workspace, await workspace.ready(state.branch.head, control.halt, setUp));
  } finally {
    await workspace.remove();
  }
}

/** Where only the sandbox differs, the baseline's workspace will do, with all that it has installed and compiled. */
async function inOtherBounds<T>(
  run: Run,
  given: readonly Difference[],
  use: (it: Workspace) => Promise<T>,
): Promise<T> {
  const { state, repo, folder } = run;
  const workspace = run.workspace(0);
  const usual = workspace.sandbox;
  const other = await confine(repo, folder, loosened(state.settings, given), workspace, state.branch.brought);
  workspace.sandbox = other;
  try {
    return await use(workspace);
  } finally {
    other?.close();
    workspace.sandbox = usual;
    await (await workspace.open(state.branch.head)).sweep("check");
  }
}

export function trialOfSetUp(run: Run, setUp: SetUp): Trial {
  return (given) => inTrialWorkspace(run, given, setUp, (_, problem) => [setUpEvidence(run, problem)]);
}

/** `all` are the differences that may be given. */
export function trialOfChecks(run: Run, baseline: Evidence, all: readonly Difference[]): Trial {
  const { plan, branch, settings } = run.state;
  let isWarm = all.every(isOfSandbox);
  const known = byName(baseline);
  return (given, names) => {
    const checks = withPrerequisites(
      plan.checks,
      plan.checks.filter(({ name }) => names.includes(name)),
    );
    const use = async (workspace: Workspace, problem?: Problem): Promise<Evidence> => {
      const results = await schedule(problem ? [] : checks, branch.alone, async (check) =>
        underKnownNames(known.get(check.name), await runIn(apart(run), workspace, check, TRIAL, run.control.halt)),
      );
      return results.map(({ evidence }) => evidence);
    };
    if (!isWarm) return inTrialWorkspace(run, given, "usual", use);
    // What an unconfined run builds or downloads there would let the next one pass. In place there is nowhere else.
    isWarm = settings.inPlace;
    return inOtherBounds(run, given, use);
  };
}
