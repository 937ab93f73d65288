// One agent's turn: what it is given, what is recorded of it, and what cuts it short.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { schedule } from "../checks/schedule.ts";
import type { Agent, AgentEvent, Budget, Job } from "../core/agent.ts";
import type { Stop } from "../core/attempt-record.ts";
import { atCeiling, spentCeiling, unmeasurable, unspent } from "../core/ceilings.ts";
import { formatDuration } from "../core/duration.ts";
import { describeFailures } from "../core/failures.ts";
import { watchCalls } from "../core/repeated-calls.ts";
import type { Attempt } from "../core/state.ts";
import { oneLine } from "../core/text.ts";
import { transcriptWriter } from "../store/transcript.ts";
import { layScripts, liftScripts } from "../workspace/scripts.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { runIn, visible } from "./measure.ts";
import { notice, type Run } from "./run.ts";
import { layStatus, liftStatus, readStatusFile } from "./status-file.ts";

const BACK_OFF_MS = { first: 5000, longest: 300_000 };
let reservations = 0;

function budgetFor({ state, journal }: Run, n: number, deadline: number): Budget {
  return {
    deadline,
    left() {
      const left = unspent(state);
      for (const { amount } of state.budget.reserved.values()) {
        left.costUsd -= amount.costUsd;
        left.tokens -= amount.tokens;
      }
      return left;
    },
    reserve(amount) {
      const id = ++reservations;
      journal.append({ type: "reserved", n, id, amount });
      return () => journal.append({ type: "released", id });
    },
    released: () =>
      new Promise((resolve) => {
        if (state.budget.reserved.size === 0) return resolve(false);
        const stop = journal.subscribe(({ type }) => {
          if (type !== "released") return;
          stop();
          resolve(true);
        });
      }),
  };
}

/** Pairs each call with its result, and warns or stops when they go round in circles. */
function rutWatch(warn: (text: string) => void, cut: (stop: Stop) => void): (event: AgentEvent) => void {
  const watch = watchCalls();
  const calls = new Map<string, string>();
  const words = (input: unknown): string[] =>
    typeof input === "object" && input !== null ? Object.values(input).flatMap(words) : [String(input)];
  return (event) => {
    if (calls.size > 1000) calls.clear(); // No agent has that many in flight.
    if (event.type === "call") calls.set(event.id, [event.tool, ...words(event.input)].join(" "));
    const action = event.type === "result" ? calls.get(event.id) : undefined;
    if (event.type !== "result" || action === undefined) return;
    calls.delete(event.id);
    const verdict = watch({ action, observation: event.output });
    const what = `the same call again and again, with the same result: ${oneLine(action, 160)}`;
    if (verdict === "warn")
      warn(`You are making ${what}\nRepeating it will not help, and will end this attempt. Take a different approach.`);
    if (verdict === "stop") cut({ kind: "rut", reason: `It was stopped for repeating ${what}` });
  };
}

async function checkAsItStands(run: Run, workspace: Workspace, n: number, signal: AbortSignal): Promise<string> {
  const status = readStatusFile(workspace);
  liftStatus(run, workspace);
  liftScripts(workspace, run.state.plan.checks);
  try {
    const results = await schedule(visible(run.state.plan.checks), run.state.branch.alone, (check) =>
      runIn(run, workspace, check, `attempt-${n}`, signal),
    );
    return describeFailures(results.map(({ evidence }) => evidence));
  } finally {
    layStatus(run, workspace, status);
    await layScripts(run.repo, workspace, run.state.plan.checks);
  }
}

/** Runs the agent until it stops or is stopped. `outer` carries a `Stop` as its reason. */
export async function work(
  run: Run,
  workspace: Workspace,
  attempt: Attempt,
  agent: Agent,
  briefing: string,
  outer: AbortSignal,
): Promise<Stop> {
  const { state, journal } = run;
  const { n, iteration } = attempt;
  const { limits } = state.settings;
  const own = new AbortController();
  const cut = (stop: Stop): void => own.abort(stop);
  const signal = AbortSignal.any([outer, own.signal]);
  const heard: string[] = [];
  const record = transcriptWriter(run.folder, n);
  const watch = rutWatch((text) => heard.push(text), cut);
  const timer = setTimeout(cut, limits.attempt, {
    kind: "timeout",
    reason: `It reached its time limit of ${formatDuration(limits.attempt)}.`,
  });
  const unsubscribe = journal.subscribe((event) => {
    if (event.type === "said") heard.push(`From the person running this: ${event.text}`);
    if (event.type !== "usage") return;
    const ceiling = spentCeiling(state);
    const blind = unmeasurable(state, attempt.agent, false);
    if (ceiling) cut({ kind: "ceiling", ceiling, reason: `It was stopped at the ${ceiling} ceiling.` });
    else if (blind) cut({ kind: "broken", reason: blind });
  });

  const { root, cwd, scratch, env, sandbox } = workspace;
  const job: Job = {
    briefing,
    iteration,
    role: attempt.goal.kind === "examine" ? "examine" : "work",
    task: attempt.goal.task?.id,
    root,
    cwd,
    scratch,
    env,
    sandbox,
    signal,
    ask: run.ask,
    checkout: join(run.repo.root, state.settings.folder),
    briefingFile: join(scratch, "briefing.md"),
    records: run.folder.attempt(n),
    budget: budgetFor(run, n, Date.now() + Math.min(limits.attempt, limits.time - journal.clock())),
    emit(event) {
      if (event.type === "usage")
        journal.append({
          type: "usage",
          n,
          usage: event.usage,
        });
      if (event.type === "usage" && event.usage.costUsd === null && event.usage.model) {
        const model = oneLine(event.usage.model, 80);
        notice(
          run,
          `${model} has no known price, so the cost ceiling counts it at the highest list price. Give its own under "prices".`,
        );
      }
      if (event.type === "denied")
        notice(run, `The agent was denied a call to ${oneLine(`${event.tool}: ${event.reason}`, 200)}`);
      record(event);
      watch(event);
    },
    heard: () => heard.splice(0),
    runChecks: () => checkAsItStands(run, workspace, n, signal),
    atBaseline: (path) => run.repo.file(state.base.commit, path),
  };
  try {
    writeFileSync(job.briefingFile, briefing, { flag: "wx" });
    const ending = await agent.run(job);
    if (signal.aborted) return signal.reason as Stop;
    if (ending.kind === "ceiling")
      return { ...ending, reason: `What is left pays for no more: ${atCeiling(ending.ceiling, limits).reason}.` };
    if (ending.kind !== "limited" || (ending.until ?? 0) > Date.now()) return ending;
    const streak =
      n - 2 - state.attempts.slice(0, n - 1).findLastIndex(({ returned }) => returned?.stop.kind !== "limited");
    return { ...ending, until: Date.now() + Math.min(BACK_OFF_MS.longest, BACK_OFF_MS.first * 2 ** streak) };
  } catch (error) {
    if (signal.aborted) return signal.reason as Stop;
    throw error;
  } finally {
    clearTimeout(timer);
    unsubscribe();
  }
}
