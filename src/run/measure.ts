// Running the checks on a commit in a workspace, and summing up what they said.
import { join } from "node:path";
import { anchor } from "../checks/outside.ts";
import { runCheck } from "../checks/run-check.ts";
import { schedule, type Scheduled, withPrerequisites } from "../checks/schedule.ts";
import { underKnownNames } from "../core/changing-names.ts";
import type { Commit } from "../core/events.ts";
import { byName, type CheckEvidence, type Evidence, failureKey } from "../core/evidence.ts";
import { lostItsPort, needsRerun, reconcile } from "../core/flakes.ts";
import type { Measurement } from "../core/measurement.ts";
import { shortfall } from "../core/regressions.ts";
import type { Check } from "../core/settings.ts";
import { lessWaitingWork } from "../core/state/merging.ts";
import { digest } from "../core/text.ts";
import { whyUnready } from "../core/unready.ts";
import type { Measured } from "../judge/lab.ts";
import { reveal } from "../system/secrets.ts";
import { confine } from "../workspace/confine.ts";
import { layScripts } from "../workspace/scripts.ts";
import type { SetUp, Workspace } from "../workspace/workspace.ts";
import { noiseOf, steadied } from "./noise.ts";
import type { Run } from "./run.ts";

export interface Measuring {
  checks: readonly Check[];
  /**
   * Which failures get a second look. Left out, the new ones do. `crowded` adds those that came about beside other
   * checks, and `proof` those of a tree that has just passed. `all` runs every check by itself, and `sample` takes a number as it comes.
   * `first` is the first run of a proof, whose failures are looked at later if at all. `alone` is one run of each by itself.
   */
  doubt?: "none" | "sample" | "crowded" | "first" | "alone" | "proof" | "all";
  /** Runs of this commit that were made in another clean checkout. If each check has one, it counts as the first. */
  first?: readonly Scheduled[];
  /** Run the checks even if this tree has been judged. */
  afresh?: boolean;
  setUp?: SetUp;
  /** Given the tracked files that the checks changed. */
  onRewritten?: (paths: string[]) => void;
  onRerun?: () => void;
}

export const evidenceKey = (tree: string, { name, run, scripts }: Check): string =>
  `${tree} ${name} ${run} ${scripts?.commit}`;

export const visible = (checks: readonly Check[]): Check[] => checks.filter(({ hidden }) => !hidden);

/** Runs one check in the workspace as it stands. What comes back of a hidden check is for no agent to see. */
export async function runOpenly(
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
  const own = check.hidden
    ? await confine(run.repo, run.folder, { ...settings, checks: [] }, workspace, run.state.branch.brought)
    : undefined;
  const sandbox = own ?? workspace.sandbox;
  const file = `${tag}-${check.name.replaceAll(/[^\w.]+/g, "-").slice(0, 40)}-${digest(check.name).slice(0, 4)}.log`;
  const log = join(check.hidden ? run.folder.hidden : run.folder.logs, file);
  const timeoutMs = check.timeout ?? settings.limits.check;
  const lift = await layScripts(run.repo, workspace, [check]);
  const place = { root, cwd, env, scratch, sandbox, log, signal, timeoutMs };
  const start = (): Promise<CheckEvidence> => runCheck({ ...revealed, name: check.name, run: line }, place);
  const evidence = await run.turns.take(workspace, start).finally(() => {
    own?.close();
    lift();
  });
  signal.throwIfAborted();
  return evidence;
}

/** The same, but of a hidden check only whether it passed comes back. */
export async function runIn(
  run: Run,
  workspace: Workspace,
  check: Check,
  tag: string,
  signal: AbortSignal,
): Promise<CheckEvidence> {
  const evidence = await runOpenly(run, workspace, check, tag, signal);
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

export function noteFlips({ state, journal }: Run, check: string, tests: string[], alone: boolean): void {
  const { flaky, alone: known } = state.branch;
  const news = tests.filter((test) => !flaky.get(check)?.has(test));
  if (news.length > 0 || (tests.length > 0 && alone && !known.has(check)))
    journal.append({ type: "flipped", check, tests: news, alone });
}

/** Yields each check that was held back, once all that it comes after have passed. */
function* dependants(checks: readonly Check[], results: Map<string, CheckEvidence>): Generator<Check> {
  const waiting = new Set(checks.filter(({ name, after }) => after?.length && results.get(name)?.status === "unrun"));
  const isFree = ({ after = [] }: Check): boolean => after.every((name) => results.get(name)?.status === "passed");
  for (let next = [...waiting].find(isFree); next; next = [...waiting].find(isFree)) {
    waiting.delete(next);
    yield next;
  }
}

/** Undoes what the checks did to the files. Returns whether they had left all as it was. */
async function tidy(workspace: Workspace, commit: Commit, { onRewritten }: Measuring): Promise<boolean> {
  const left = await (await workspace.open(commit)).sweep("check");
  onRewritten?.(left.filter(({ isNew }) => !isNew).map(({ path }) => path));
  return left.length === 0;
}

/** Runs the checks in a workspace that is ready, and settles their flakes against the branch. */
async function settled(
  run: Run,
  workspace: Workspace,
  commit: Commit,
  checks: readonly Check[],
  options: Measuring,
): Promise<Map<string, CheckEvidence>> {
  const { head, flaky, alone } = run.state.branch;
  const { doubt } = options;
  const signal = run.control.halt;
  const onBranch = byName(run.evidence.of(head.measurement ?? head.earlier, true));
  const once = async (check: Check): Promise<CheckEvidence> =>
    underKnownNames(onBranch.get(check.name), await runIn(run, workspace, check, commit.tree.slice(0, 10), signal));
  // A run that fails may leave behind what makes the next one pass, so in the proof each try has a checkout of its own.
  const again = async (check: Check): Promise<CheckEvidence | undefined> => {
    options.onRerun?.();
    if (doubt !== "proof") return once(check);
    if (workspace.isOpen) await tidy(workspace, commit, options);
    await workspace.discard();
    if (await workspace.ready(commit, signal, options.setUp)) return undefined;
    const results = await schedule(withPrerequisites(checks, [check]), alone, once);
    return results.find((it) => it.check === check)?.evidence;
  };

  const branch = doubt === "none" || doubt === "sample" ? undefined : onBranch;
  const results = new Map<string, CheckEvidence>();
  let flakeHeldBack = false;
  const apart = doubt === "all" || doubt === "alone" ? new Set(byName(checks).keys()) : alone;
  const first = options.first ?? (await schedule(checks, apart, once));
  if (doubt === "first" || doubt === "alone") return byName(first.map(({ evidence }) => evidence));
  for (const { check, evidence, crowded } of first) {
    const noise = doubt === "sample" ? 0 : noiseOf(run.state, check.name);
    if (noise > 0) {
      results.set(check.name, await steadied(evidence, onBranch.get(check.name), noise, () => again(check)));
      continue;
    }
    const hasFindings = evidence.failures.some(({ kind }) => kind === "finding");
    const doubtAll =
      ((doubt === "proof" && openFailures(run, [evidence]) > 0) || (doubt === "crowded" && crowded)) && !hasFindings;
    const doubts = {
      check,
      before: branch?.get(check.name),
      known: flaky.get(check.name) ?? new Set<string>(),
      crowded,
      doubtAll,
    };
    const runs: [CheckEvidence, ...CheckEvidence[]] = [evidence];
    // An agent in a lane may be running the same tests.
    if (lostItsPort(evidence) && needsRerun(doubts, runs)) await run.lanesAtRest?.();
    while (needsRerun(doubts, runs)) runs.push((await again(check)) ?? evidence);
    const [result, flipped] = reconcile(doubts, runs);
    noteFlips(run, check.name, flipped, crowded);
    results.set(check.name, result);
    flakeHeldBack ||= result.status === "passed" && evidence.status !== "passed";
  }
  for (const check of flakeHeldBack ? dependants(checks, results) : []) {
    results.set(check.name, (await again(check)) ?? (results.get(check.name) as CheckEvidence));
  }
  return results;
}

/** Each check's evidence about the commit. */
export async function measure(run: Run, workspace: Workspace, commit: Commit, options: Measuring): Promise<Measured> {
  const { state, judged } = run;
  const { checks, doubt, afresh } = options;
  const key = (check: Check): string => evidenceKey(commit.tree, check);
  const unknown = checks.filter((check) => afresh || !judged.has(key(check)));
  const needed = withPrerequisites([...byName([...state.plan.checks, ...checks]).values()], unknown);
  let results = new Map<string, CheckEvidence>();
  if (needed.length > 0) {
    const made = needed.flatMap((check) => options.first?.find((it) => key(it.check) === key(check)) ?? []);
    const first = made.length === needed.length ? made : undefined;
    const problem = first ? undefined : await workspace.ready(commit, run.control.halt, options.setUp);
    if (problem) return { kind: "setup-failed", ...problem };
    workspace.pristine = false;
    results = await settled(run, workspace, commit, needed, { ...options, first });

    const signature = signatureOf([...results.values()]);
    if (signature !== workspace.tidyAfter && workspace.isOpen)
      workspace.tidyAfter = (await tidy(workspace, commit, options)) ? signature : undefined;
    for (const check of !afresh || doubt === "all" ? needed : []) {
      judged.set(key(check), run.evidence.save(results.get(check.name) as CheckEvidence));
    }
  }
  const evidence = checks.flatMap((check) => {
    const summary = judged.get(key(check));
    return results.get(check.name) ?? (summary ? run.evidence.load(summary) : []);
  });
  return { kind: "measured", evidence };
}

/** For a change that no check can see, such as a ticked box. The next proof covers it. */
export function carryEvidence({ judged }: Run, from: string, to: string): void {
  for (const [key, summary] of from === to ? [] : judged)
    if (key.startsWith(`${from} `)) judged.set(to + key.slice(from.length), summary);
}

function signatureOf(evidence: Evidence): string {
  const failing = evidence.filter(({ failures }) => failures.length > 0);
  return digest(
    ...failing.map(({ name, value, failures }) => [name, value, ...failures.map(({ id }) => id).sort()].join("\n")),
  );
}

/** How many failures stand before the current goal. */
export function openFailures(run: Run, evidence: Evidence): number {
  const { goal } = run.state.plan;
  const tolerated = byName((("tolerates" in goal && goal.tolerates) || []).map((id) => run.evidence.get(id)));
  return evidence.reduce((count, { name, failures }) => {
    const old = new Set(tolerated.get(name)?.failures.map(({ id }) => id));
    return count + failures.filter(({ id }) => !old.has(id)).length;
  }, 0);
}

function withoutOutage({ state }: Run, evidence: Evidence): Evidence {
  const { keys } = state.branch.outage ?? {};
  return keys
    ? evidence.map((it) => ({
        ...it,
        failures: it.failures.filter((failure) => !keys.has(failureKey({ ...failure, check: it.name }))),
      }))
    : [...evidence];
}

/** Stores the evidence, and sums it up for the current goal. */
export function summarise(run: Run, evidence: Evidence, clean: boolean): Measurement {
  const checks = byName(run.state.plan.checks);
  const distance = ({ name, value }: CheckEvidence): number => {
    const check = checks.get(name);
    return check && value !== undefined
      ? shortfall(check, value) / (Math.abs(check.atMost ?? check.atLeast ?? 0) || 1)
      : 0;
  };
  const open = openFailures(run, evidence);
  const tip = lessWaitingWork(run.state.branch.head);
  const own = withoutOutage(run, evidence);
  return {
    checks: evidence.map((it) => run.evidence.save(it)),
    failing: evidence.reduce((sum, { failures }) => sum + failures.length, 0),
    open,
    outside: open - openFailures(run, own) || undefined,
    unready: whyUnready(run.state, run.evidence.of(tip.measurement ?? tip.earlier, true), own),
    distance: evidence.reduce((sum, it) => sum + distance(it), 0),
    signature: signatureOf(evidence),
    clean,
  };
}
