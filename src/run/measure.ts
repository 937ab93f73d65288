// Evidence about a commit: from a workspace, or from a clean checkout.
import { join } from "node:path";
import { anchor } from "../checks/outside.ts";
import { runCheck } from "../checks/run-check.ts";
import { schedule, unrun, withPrerequisites } from "../checks/schedule.ts";
import type { Commit, Measurement } from "../core/events.ts";
import { byName, type CheckEvidence, type Evidence } from "../core/evidence.ts";
import { needsRerun, reconcile } from "../core/flakes.ts";
import type { Check } from "../core/settings.ts";
import { digest } from "../core/text.ts";
import { SET_UP, shortfall } from "../core/verdict.ts";
import { reveal } from "../system/secrets.ts";
import { confine } from "../workspace/confine.ts";
import type { Run } from "./run.ts";
import type { Workspace } from "../workspace/workspace.ts";

export interface Measuring {
  checks: readonly Check[];
  /**
   * New failures always get a second look. `crowded` adds those that came about beside other checks, and `proof` those
   * of a tree that has just passed. `all` runs every check by itself.
   */
  doubt?: "all" | "crowded" | "proof";
  /** Run the checks even if this tree has been judged. */
  afresh?: boolean;
  /** New failures are wanted, so none is rerun. */
  expectFailures?: boolean;
  /** Given the tracked files that the checks changed. */
  onRewritten?: (paths: string[]) => void;
}

export const visible = (checks: readonly Check[]): Check[] => checks.filter(({ hidden }) => !hidden);

/** Runs one check in the workspace as it stands. Of a hidden check, only whether it passed comes back. */
export async function runIn(
  run: Run,
  workspace: Workspace,
  check: Check,
  tag: string,
  signal: AbortSignal,
): Promise<CheckEvidence> {
  const { settings } = run.state;
  const user = { root: run.repo.root, dir: join(run.repo.root, settings.folder) };
  const { root, cwd, env, scratch } = workspace;
  const revealed = reveal(check);
  const { line } = anchor(revealed.run, user, check.hidden ? cwd : undefined);
  // A hidden check gets a sandbox of its own, in which its files can be seen.
  const own = check.hidden ? await confine(run.repo, run.folder, { ...settings, checks: [] }, workspace) : undefined;
  const sandbox = own ?? workspace.sandbox;
  const file = `${tag}-${check.name.replaceAll(/[^\w.]+/g, "-").slice(0, 40)}-${digest(check.name).slice(0, 4)}.log`;
  const log = join(check.hidden ? run.folder.hidden : run.folder.logs, file);
  const timeoutMs = check.timeout ?? settings.limits.check;
  const evidence = await runCheck(
    { ...revealed, name: check.name, run: line },
    { root, cwd, env, scratch, sandbox, log, signal, timeoutMs },
  ).finally(() => own?.close());
  signal.throwIfAborted();
  if (!check.hidden) return evidence;
  const { name, status, exitCode, ms } = evidence;
  const message =
    "A held-out check fails. You cannot see it: make the work correct in general, not only for the visible tests.";
  return {
    name,
    status,
    exitCode,
    ms,
    passed: [],
    skipped: [],
    failures: status === "passed" ? [] : [{ id: `(${name})`, kind: "check", message }],
  };
}

export function noteFlips(run: Run, check: string, tests: string[], alone: boolean): void {
  const { flaky, alone: known } = run.state;
  const news = tests.filter((test) => !flaky.get(check)?.has(test));
  if (news.length > 0 || (tests.length > 0 && alone && !known.has(check)))
    run.journal.append({ type: "flipped", check, tests: news, alone });
}

/** Each check's evidence about the commit, with flakes settled against the branch. */
export async function measure(run: Run, workspace: Workspace, commit: Commit, options: Measuring): Promise<Evidence> {
  const { state, judged } = run;
  const { checks, doubt, afresh } = options;
  const signal = run.control.halt;
  const key = ({ name }: Check): string => `${commit.tree} ${name}`;
  const needed = withPrerequisites(
    [...new Set([...state.checks, ...checks])],
    checks.filter((check) => afresh || !judged.has(key(check))),
  );
  const results = new Map<string, CheckEvidence>();
  if (needed.length > 0) {
    const problem = await workspace.ready(commit, signal);
    if (problem) return checks.map(({ name }) => unrun(name, problem.message, problem.detail, SET_UP));
    workspace.pristine = false;
    const once = (check: Check): Promise<CheckEvidence> =>
      runIn(run, workspace, check, commit.tree.slice(0, 10), signal);
    const branch = options.expectFailures ? undefined : (state.head.measurement ?? state.head.earlier);
    const alone = doubt === "all" ? new Set(needed.map(({ name }) => name)) : state.alone;
    let swayed = false;
    for (const { check, evidence, crowded } of await schedule(needed, alone, once)) {
      const summary = branch?.checks.find(({ name, evidence: id }) => name === check.name && run.evidence.has(id));
      const doubtAll =
        (doubt === "proof" || (doubt === "crowded" && crowded)) &&
        !evidence.failures.some(({ kind }) => kind === "finding");
      const known = state.flaky.get(check.name) ?? new Set<string>();
      const trial = { check, before: summary && run.evidence.load(summary), known, crowded, doubtAll };
      const runs: [CheckEvidence, ...CheckEvidence[]] = [evidence];
      while (needsRerun(trial, runs)) runs.push(await once(check));
      const [settled, flipped] = reconcile(trial, runs);
      noteFlips(run, check.name, flipped, crowded);
      results.set(check.name, settled);
      swayed ||=
        settled.status === "passed" &&
        evidence.status !== "passed" &&
        needed.some(({ after }) => after?.includes(check.name));
    }
    // A flake held back the checks that come after it.
    for (const check of swayed ? dependants(needed, results) : []) results.set(check.name, await once(check));

    const signature = signatureOf([...results.values()]);
    if (signature !== workspace.tidyAfter) {
      const left = await (await workspace.open(commit)).sweep();
      workspace.tidyAfter = left.length === 0 ? signature : undefined;
      options.onRewritten?.(left.filter(({ isNew }) => !isNew).map(({ path }) => path));
    }
    if (!afresh || doubt === "all")
      for (const check of needed) judged.set(key(check), run.evidence.save(results.get(check.name) as CheckEvidence));
  }
  return checks.flatMap((check) => {
    const summary = judged.get(key(check));
    return results.get(check.name) ?? (summary ? run.evidence.load(summary) : []);
  });
}

/** Yields each check that was held back, once all that it comes after have passed. */
function* dependants(checks: readonly Check[], results: Map<string, CheckEvidence>): Generator<Check> {
  const waiting = new Set(checks.filter(({ name, after }) => after?.length && results.get(name)?.status === "unrun"));
  const isFree = ({ after = [] }: Check): boolean => after.every((name) => results.get(name)?.status === "passed");
  for (let next; (next = [...waiting].find(isFree)); waiting.delete(next)) yield next;
}

function signatureOf(evidence: Evidence): string {
  const failing = evidence.filter(({ failures }) => failures.length > 0);
  return digest(
    ...failing.map(({ name, value, failures }) => [name, value, ...failures.map(({ id }) => id).sort()].join("\n")),
  );
}

/** How many failures stand before the current goal. */
export function openFailures(run: Run, evidence: Evidence): number {
  const tolerated = byName((run.state.goal.tolerates ?? []).map((id) => run.evidence.get(id)));
  return evidence.reduce((count, { name, failures }) => {
    const old = new Set(tolerated.get(name)?.failures.map(({ id }) => id));
    return count + failures.filter(({ id }) => !old.has(id)).length;
  }, 0);
}

/** Stores the evidence, and sums it up for the current goal. */
export function summarise(run: Run, evidence: Evidence, clean: boolean): Measurement {
  const checks = byName(run.state.checks);
  const distance = ({ name, value }: CheckEvidence): number => {
    const check = checks.get(name);
    return check && value !== undefined
      ? shortfall(check, value) / (Math.abs(check.atMost ?? check.atLeast ?? 0) || 1)
      : 0;
  };
  return {
    checks: evidence.map((it) => run.evidence.save(it)),
    failing: evidence.reduce((sum, { failures }) => sum + failures.length, 0),
    open: openFailures(run, evidence),
    distance: evidence.reduce((sum, it) => sum + distance(it), 0),
    signature: signatureOf(evidence),
    clean,
  };
}
