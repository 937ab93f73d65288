// Steps that concern the branch itself, with no agent: preparing it and measuring it.
import { basename, join, relative } from "node:path";
import { executedFiles, isStatic } from "../checks/programs.ts";
import { rolesOf } from "../checks/protection.ts";
import { Broken } from "../core/errors.ts";
import type { Learned } from "../core/events.ts";
import { byName } from "../core/evidence.ts";
import { failing } from "../core/flakes.ts";
import type { Check } from "../core/settings.ts";
import { accountFor, isNumber, SET_UP } from "../core/verdict.ts";
import { withoutGitLocation } from "../git/git.ts";
import { isWithin } from "../system/files.ts";
import { measure, noteFlips, summarise, visible } from "./measure.ts";
import { prove } from "../judge/proof.ts";
import { runErrand } from "../workspace/provision.ts";
import { notice, type Run } from "./run.ts";
import type { Workspace } from "../workspace/workspace.ts";

function broken({ message, detail = "" }: { message: string; detail?: string }): Broken {
  return new Broken(`${message}\n${detail}`.trim());
}

export async function prepareBranch(run: Run, command: string): Promise<void> {
  const { state, repo, control } = run;
  const { head, settings } = state;
  const workspace = run.workspace(0);
  const env = { ...withoutGitLocation(process.env), ...workspace.env };
  const errand = { cwd: workspace.cwd, env, log: join(run.folder.logs, "prepare.log"), signal: control.halt };
  const problem = (await workspace.ready(head, control.halt)) ?? (await runErrand(repo, settings, command, errand));
  if (problem) throw broken(problem);
  workspace.pristine = false;
  const { tree, leftOut } = await workspace.snapshot(head);
  for (const { path, why } of leftOut) notice(run, `${path} was not committed: ${why}.`);
  const to =
    tree === head.tree ? { commit: head.commit, tree } : await repo.commit(tree, head.commit, `Run \`${command}\`\n`);
  run.journal.append({ type: "moved", to, why: "prepare" });
}

/** A shell script among the tests that is not the one which runs them. */
const SHELL_TEST = /\/(?!run|lib|helper|common|check)[^/]+\.sh$/;

/** What is new about the checks, from a workspace that holds the branch. */
function learn({ state }: Run, { root, cwd }: Workspace, checks: readonly Check[]): Learned {
  const learned: Learned = { defining: [], static: [], rewritten: [] };
  const roles = rolesOf(state, new Set());
  for (const check of checks) {
    const testless = isStatic(check.run, cwd);
    if (testless && !state.static.has(check.name)) learned.static.push(check.name);
    for (const file of executedFiles(check.run, cwd).filter((it) => isWithin(root, it))) {
      const path = relative(root, file);
      // `node test.js` executes a test, which may gain cases like any other.
      const isCase =
        /\.([cm]?[jt]s|py|rb)$/.test(path) || (SHELL_TEST.test(path) && !check.run.includes(basename(path)));
      const isTest = !testless && !isNumber(check) && roles(path, false) === "test" && isCase;
      if (!isTest && !state.defining.has(path)) learned.defining.push(path);
    }
  }
  const { setup, hooks } = state.settings;
  const others = state.baseline
    ? []
    : [setup || "", ...Object.values(hooks)].flatMap((line) => executedFiles(line, cwd));
  learned.defining.push(...others.filter((it) => isWithin(root, it)).map((it) => relative(root, it)));
  return learned;
}

export async function measureBranch(run: Run, { clean, again }: { clean: boolean; again: boolean }): Promise<void> {
  const { state, control } = run;
  const { head, goal } = state;
  const workspace = run.workspace(0);
  const signal = control.halt;
  const first = state.attempts.length === 0;
  const before = run.evidence.of(head.measurement ?? head.earlier, true);

  await workspace.moveTo(head, signal);
  const learned = learn(run, workspace, head.measurement ? [] : [...state.checks, ...(goal.foresees ?? [])]);

  // A workspace that nothing has run in is a clean checkout already.
  const pristine = workspace.pristine && visible(state.checks).length === state.checks.length;
  const proving = clean || (again && head.measurement?.clean === true);
  const raw = proving
    ? await prove(run, head, !goal.tolerates)
    : await measure(run, workspace, head, {
        checks: visible(state.checks),
        afresh: again,
        doubt: again ? "all" : first ? "crowded" : undefined,
        onRewritten: (paths) => first && learned.rewritten.push(...paths),
      });
  const failure = raw[0]?.failures[0];
  if (failure?.id === SET_UP) throw broken(failure);

  const earlier = byName(before);
  const evidence = raw.map((check) => accountFor(earlier.get(check.name), check, () => false));
  for (const check of again ? evidence : []) {
    const now = failing(check);
    const gone = [...failing(earlier.get(check.name) ?? check)].filter((test) => !now.has(test));
    noteFlips(run, check.name, gone, evidence.length > 1);
  }
  const measurement = summarise(run, evidence, proving || (pristine && !workspace.pristine));
  run.journal.append({ type: "measured", commit: head.commit, measurement, learned, again });
}
