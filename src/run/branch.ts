// Steps that concern the branch itself, with no agent: preparing it and measuring it.
import { basename, join, relative } from "node:path";
import { executedFiles, isSearch, isStatic } from "../checks/programs.ts";
import { Broken } from "../core/errors.ts";
import { byName, type Evidence, withMoreFailures } from "../core/evidence.ts";
import { failing } from "../core/flakes.ts";
import type { Learned, Measurement } from "../core/measurement.ts";
import { accountFor, isNumber } from "../core/regressions.ts";
import type { Check } from "../core/settings.ts";
import { withoutGitLocation } from "../git/git.ts";
import type { Measured } from "../judge/lab.ts";
import { type Protection, rolesOf } from "../judge/roles.ts";
import { isCode } from "../stacks/files.ts";
import { isWithin } from "../system/files.ts";
import { runErrand } from "../workspace/provision.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { bringWhatIsNamed, mentionSandbox, takeBaseline } from "./baseline/index.ts";
import { secondLookCanWait } from "./crowding.ts";
import { groundsOf, protectionOf } from "./grounds.ts";
import { labFor } from "./lab.ts";
import { measure, noteFlips, summarise, visible } from "./measure.ts";
import { samplesWanted } from "./noise.ts";
import { checksToProve, runProof } from "./proof.ts";
import { notice, type Run } from "./run.ts";

function broken({ message, detail = "" }: { message: string; detail?: string }): Broken {
  return new Broken(`${message}\n${detail}`.trim());
}

export async function prepareBranch(run: Run, command: string): Promise<void> {
  const { state, repo, control } = run;
  const { settings } = state;
  const { head } = state.branch;
  await bringWhatIsNamed(run);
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
function learn(
  { state }: Run,
  protection: Protection,
  { root, cwd }: Workspace,
  checks: readonly Check[],
): Required<Learned> {
  const known = state.branch.learned;
  const roles = rolesOf({ ...protection, testFiles: new Set() });
  const executed = (line: string): string[] =>
    executedFiles(line, cwd)
      .filter((it) => isWithin(root, it))
      .map((it) => relative(root, it));
  const scriptsOf = (check: Check): string[] => {
    // A check may execute a test, which can gain cases like any other.
    const isCase = (path: string): boolean =>
      path.endsWith(".sh") ? SHELL_TEST.test(path) && !check.run.includes(basename(path)) : isCode(path);
    const runsTests = !isStatic(check.run, cwd) && !isNumber(check);
    return executed(check.run).filter((path) => !(runsTests && roles(path, false) === "test" && isCase(path)));
  };
  const { setup, hooks } = state.settings;
  const others =
    checks.length > 0 || !state.branch.baseline ? [setup || "", ...Object.values(hooks)].flatMap(executed) : [];
  const namesOf = (kind: "static" | "searches", is: typeof isStatic): string[] =>
    checks.filter(({ name, run }) => !known[kind].has(name) && is(run, cwd)).map(({ name }) => name);
  return {
    defining: [...new Set([...checks.flatMap(scriptsOf), ...others])].filter((path) => !known.defining.has(path)),
    static: namesOf("static", isStatic),
    searches: namesOf("searches", isSearch),
    rewritten: [],
  };
}

/** Measures the branch's numbers again, to learn how far they wobble by themselves. */
export async function sampleNumbers(run: Run, workspace: Workspace): Promise<void> {
  const { head } = run.state.branch;
  for (const check of visible(run.state.plan.checks).filter(isNumber)) {
    const known = head.measurement?.checks.find(({ name }) => name === check.name)?.value;
    for (let taken = 0; known !== undefined && taken < samplesWanted(run.state, check.name); taken++) {
      const result = await measure(run, workspace, head, { checks: [check], afresh: true, doubt: "sample" });
      const value = result.kind === "measured" ? result.evidence[0]?.value : undefined;
      run.journal.append({ type: "sampled", check: check.name, by: Math.abs((value ?? known) - known) });
    }
  }
}

/** What only the frozen files make fail keeps the branch from being green too. */
async function proveBranch(run: Run, workspace: Workspace): Promise<Evidence> {
  const grounds = groundsOf(run.state, run.evidence);
  const lab = labFor(run, grounds.protection, workspace, run.state.branch.head);
  const { evidence, hidden } = await runProof(
    run,
    lab,
    grounds,
    grounds.branch,
    grounds.frozen,
    checksToProve(run, grounds, true),
  );
  const explained = hidden.map((it) => ({
    ...it,
    message: `With the protected files as they are frozen: ${it.message}`,
  }));
  return withMoreFailures(evidence, explained);
}

interface Look {
  clean: boolean;
  again: boolean;
  /** No attempt is to follow, so no question about the baseline is put off. */
  isThorough?: boolean;
}

export async function measureBranch(run: Run, { clean, again, isThorough = false }: Look): Promise<void> {
  const { state, control } = run;
  const { head, frozen } = state.branch;
  const { goal, checks } = state.plan;
  const workspace = run.workspace(0);
  const first = state.attempts.length === 0;
  const before = byName(run.evidence.of(head.measurement ?? head.earlier, true));
  const isBaseline = first && !state.branch.isCompared;

  if (isBaseline && !state.plan.prepared) await bringWhatIsNamed(run);
  await workspace.moveTo(head, control.halt);
  const toCome = goal.kind === "measure" ? (goal.foresees ?? []) : [];
  const learned = learn(
    run,
    protectionOf(state, run.evidence),
    workspace,
    head.measurement ? [] : [...checks, ...toCome],
  );

  // A workspace that nothing has run in is a clean checkout already, until a check runs there for a second time.
  const isWhole = visible(checks).length === checks.length && frozen.every(({ tree }) => tree === head.tree);
  let isClean = false;
  let evidence: Evidence;
  if (clean || (again && head.measurement?.clean === true)) {
    evidence = await proveBranch(run, workspace);
    isClean = true;
  } else {
    const measureHead = async (): Promise<Measured> => {
      await workspace.open(head, control.halt);
      isClean = isWhole && workspace.pristine;
      return measure(run, workspace, head, {
        checks: visible(checks),
        afresh: again,
        doubt: again ? "all" : first && (isThorough || !secondLookCanWait(state.settings)) ? "crowded" : undefined,
        onRewritten: (paths) => first && learned.rewritten.push(...paths),
        onRerun: () => (isClean = false),
      });
    };
    const result = await (isBaseline ? takeBaseline(run, measureHead, isThorough) : measureHead());
    if (result.kind === "setup-failed") throw broken(result);
    evidence = result.evidence.map((check) => accountFor(before.get(check.name), check));
    isClean &&= !workspace.pristine;
  }

  for (const check of again ? evidence : []) {
    const now = failing(check);
    const gone = [...failing(before.get(check.name) ?? check)].filter((test) => !now.has(test));
    noteFlips(run, check.name, gone, evidence.length > 1);
  }
  if (again) mentionSandbox(run, evidence);
  const measurement = summarise(run, evidence, isClean);
  const known = head.measurement ?? head.earlier;
  const gist = (it?: Measurement): string =>
    JSON.stringify([it?.signature, it?.checks.map(({ name, passed }) => [name, passed])]);
  const same = (!again && gist(known) === gist(measurement)) || undefined;
  run.journal.append({ type: "measured", commit: head.commit, measurement, learned, again, same });
}
