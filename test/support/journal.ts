// Journals and evidence for the tables of the pure core. Only this file knows the shapes of goals, state and test ids.
import type { Judged, Returned } from "../../src/core/attempt-record.ts";
import { DEFAULT_LIMITS } from "../../src/core/ceilings.ts";
import { decide } from "../../src/core/decide.ts";
import { type Ending, type Event, type Happening, JOURNAL_VERSION } from "../../src/core/events.ts";
import type { CheckEvidence, Failure } from "../../src/core/evidence.ts";
import { fold } from "../../src/core/fold.ts";
import type { Measurement } from "../../src/core/measurement.ts";
import { resultOf } from "../../src/core/result.ts";
import type { AgentChoice, Check, Limits, Settings } from "../../src/core/settings.ts";
import type { Now } from "../../src/core/step.ts";
import { keyOf, type TestId } from "../../src/core/test-id.ts";

/** Every event of a built journal bears this date. */
export const NOON = Date.UTC(2026, 0, 1, 12);
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

/** Happenings, in lists of any depth. */
export type Story = Happening | Story[];

/** The commit of attempt `n`. 0 is the start. */
export const commit = (n: number | string) => ({ commit: `commit-${n}`, tree: `tree-${n}` });
export const check = (name: string, run = `run-${name}`): Check => ({ name, run });
export const ladder = (rungs: number): AgentChoice[] =>
  Array.from({ length: rungs }, (_, rung) => ({ use: "command", command: `agent-${rung}` }));

type Choices = Partial<Omit<Settings, "limits">> & { limits?: Partial<Limits> };

export function started({ limits, ...choices }: Choices = {}, version = JOURNAL_VERSION): Happening {
  const settings: Settings = {
    folder: "",
    goal: "make the checks pass",
    detected: [],
    until: "checks",
    redFirst: false,
    redFirstTasks: false,
    inPlace: false,
    ladder: ladder(1),
    copy: [],
    checks: [check("test")],
    protect: [],
    unprotect: [],
    limits: { ...DEFAULT_LIMITS, ...limits },
    approve: { finish: false, tests: false, paths: [] },
    hooks: {},
    sandbox: false,
    passEnv: [],
    permissions: { allow: [], ask: [], deny: [] },
    mcp: {},
    prices: {},
    push: false,
    pr: false,
    notify: { desktop: false },
    ...choices,
  };
  return { type: "started", version, run: "r", settings, origin: commit(0), base: commit(0), notes: "" };
}

export const goal = {
  green: (): Happening => ({ type: "goal", goal: { id: "green", kind: "work", until: "checks" } }),
  /** Writing the tests of a red-first run. */
  red: (): Happening => ({ type: "goal", goal: { id: "red", kind: "examine", goes: "first" } }),
  /** The measurement that opens a list of so many tasks. */
  list: (count: number): Story => [
    { type: "goal", goal: { id: "tasks", kind: "measure" } },
    { type: "listed", tasks: Array.from({ length: count }, (_, at) => ({ id: String(at), title: "" })) },
  ],
  task: (id: string, own?: Check): Happening => ({
    type: "goal",
    goal: {
      id: `task ${id}`,
      kind: "task",
      until: "checks",
      task: { id, title: id, text: id },
      tolerates: [],
      adds: own && [own],
    },
  }),
};

interface Reading {
  failing?: number;
  clean?: boolean;
  /** How far the numbers are from their targets. */
  distance?: number;
  /** The name of a check whose program is missing. */
  missing?: string;
  /** The name of a check that did not run because an earlier one failed. */
  waiting?: string;
}

function measurement({ failing = 1, clean = false, distance = 0, missing, waiting }: Reading): Measurement {
  const unrun = missing ?? waiting;
  const status = unrun ? "unrun" : failing > 0 ? "failed" : "passed";
  const exitCode = waiting ? null : missing ? 127 : Math.min(failing, 1);
  const counts = { passed: 1, failed: failing, skipped: 0 };
  const checks = [{ name: unrun ?? "test", status, exitCode, ms: 1, ...counts, evidence: `e${failing}` } as const];
  return { checks, failing, open: failing, distance, signature: `${failing} failing`, clean };
}

/** Green on a clean checkout. */
export const PROVED = { failing: 0, clean: true };

export function measured({ again = false, ...reading }: Reading & { again?: boolean } = {}): Happening {
  const learned = { defining: [], static: [], rewritten: [] };
  return { type: "measured", commit: commit(0).commit, measurement: measurement(reading), learned, again };
}

/** A run that has been measured, with one failure, and has made no attempt. */
export const redStart = (choices?: Choices): Story => [started(choices), goal.green(), measured()];

export interface Outline
  extends
    Reading,
    Partial<Pick<Returned, "stop" | "claimedDone" | "blocked" | "notes">>,
    Partial<Pick<Judged, "verdict" | "needs" | "brokeCount" | "files" | "editedTests" | "suppressions">> {
  iteration?: number;
  rung?: number;
  /** Dollars reported, with 100 tokens. Left out, the agent reports nothing. */
  cost?: number;
  /** It left the starting files as they were. */
  idle?: boolean;
  /** As a repeat, it went back to something older than what it started from. */
  cycle?: boolean;
  /** It repeats earlier work, whatever its verdict. */
  repeats?: boolean;
  lands?: boolean;
}

export function launched(n: number, { iteration = n, rung = 0 }: Outline = {}): Happening {
  return { type: "launched", n, iteration, rung, slot: 0, agent: `agent-${rung}`, from: commit(0) };
}

export function used(n: number, costUsd: number | null, more: { model?: string; estimated?: boolean } = {}): Happening {
  const tokens = { inputTokens: 100, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
  return { type: "usage", n, usage: { ...tokens, costUsd, ...more } };
}

export function returned(n: number, outline: Outline = {}): Happening {
  const { stop = { kind: "finished" }, claimedDone = false, blocked, notes, idle } = outline;
  return { type: "returned", n, ...commit(idle ? 0 : n), stop, agentMs: 1, claimedDone, blocked, notes, leftOut: [] };
}

function judged(n: number, outline: Outline): Happening {
  const { verdict = "accepted", needs, brokeCount = 0, cycle = false, idle } = outline;
  const { files = [], editedTests = [], suppressions = [] } = outline;
  return {
    type: "judged",
    n,
    ...commit(idle ? 0 : n),
    verdict,
    reason: `Attempt ${n} is ${verdict}.`,
    measurement: verdict === "unchanged" || verdict === "cancelled" ? undefined : measurement(outline),
    broke: [],
    brokeCount,
    fixedCount: 0,
    files,
    fileCount: files.length,
    undone: [],
    editedTests,
    suppressions,
    shape: String(idle ? 0 : n),
    repeat:
      verdict === "repeat" || outline.repeats ? { of: 0, kind: idle ? "unchanged" : "same-files", cycle } : undefined,
    needs,
    checksMs: 1,
  };
}

/** An attempt up to its verdict. */
export function unsettled(n: number, outline: Outline = {}): Story {
  const spend = outline.cost === undefined ? [] : used(n, outline.cost);
  return [launched(n, outline), spend, returned(n, outline), judged(n, outline)];
}

export const settled = (n: number, lands: boolean): Happening => ({ type: "settled", n, lands });

/** A whole iteration of one attempt. */
export function attempt(n: number, outline: Outline = {}): Story {
  const { verdict = "accepted", lands = verdict === "accepted" } = outline;
  return [unsettled(n, outline), settled(n, lands)];
}

/** Attempts 1, 2 and so on. */
export const attempts = (...outlines: Outline[]): Story => outlines.map((outline, at) => attempt(at + 1, outline));

export const REGRESSED: Outline = { verdict: "regressed", brokeCount: 1, failing: 2 };
export const IDLE: Outline = { verdict: "repeat", idle: true };
/** Its agent was stopped for this reason before it changed anything. */
export const cutOff = (stop: Returned["stop"]): Outline => ({ verdict: "unchanged", idle: true, stop });
export const limited = (until: number) => cutOff({ kind: "limited", reason: "a usage limit", until });

export function resumed(limits: Partial<Limits> = {}, rungs = 1): Happening {
  return { type: "resumed", settings: { limits: { ...DEFAULT_LIMITS, ...limits }, ladder: ladder(rungs) } };
}

export const ended = (outcome: Ending["outcome"], holds?: string): Happening => ({
  type: "ended",
  outcome,
  reason: "",
  holds,
});
export const ruled = (n: number, approved: boolean, why?: string): Happening => ({
  type: "ruled",
  commit: commit(n).commit,
  approved,
  why,
});
export const rewound = (why: "rut" | "repairs", rung = 0): Happening => ({ type: "rewound", why, rung });
export const reset = (n: number): Happening => ({ type: "reset", n });
export const moved = (why: "person" | "prepare"): Happening => ({ type: "moved", to: commit(why), why });
export const ticked = (): Happening => ({ type: "moved", to: commit("tick"), why: "tick" });
export const paused = (is = true): Happening => ({ type: "paused", paused: is });
export const waiting = (until: number): Happening => ({ type: "waiting", reason: "a hook", until });
export const notice = (text: string, passing = false): Happening => ({ type: "notice", text, passing });
export const flipped = (...tests: string[]): Happening => ({ type: "flipped", check: "test", tests, alone: false });
export const released = (id: number): Happening => ({ type: "released", id });
export const reserved = (n: number, id: number, costUsd: number): Happening => ({
  type: "reserved",
  n,
  id,
  amount: { costUsd, tokens: 1000 },
});
export const taskDone = (id: string): Happening => ({ type: "task", id, title: id, status: "done" });
export const taskSetAside = (id: string, drops?: string): Happening => ({
  type: "task",
  id,
  title: id,
  status: "set-aside",
  outcome: "stuck",
  drops,
});

export function eventsOf(story: Story): Event[] {
  return Array.isArray(story) ? story.flatMap(eventsOf) : [{ ...story, at: new Date(NOON).toISOString(), ms: 0 }];
}

export const nextStep = (story: Story, now: Partial<Now> = {}) =>
  decide(fold(eventsOf(story)), { date: NOON, elapsedMs: 0, ...now });

export const resultAfter = (story: Story) => resultOf(fold(eventsOf(story)), { outcome: "ceiling", reason: "" });

/** What neither a step nor a result shows. The tables read the state's fields nowhere else. */
export function factsAfter(story: Story) {
  const state = fold(eventsOf(story));
  return {
    /** The attempt that has not landed, and that the next one starts from. */
    waitingAttempt: state.work.tip?.n,
    frozenCommit: state.branch.frozen.at(-1)?.commit,
    checkNames: state.plan.checks.map(({ name }) => name),
    notes: state.work.notes,
    said: state.people.said,
  };
}

/** From `file.js > group > title`. */
export function testId(key: string): TestId {
  const [first, ...rest] = key.split(" > ");
  return first.includes(".") ? { file: first, path: rest } : { path: [first, ...rest] };
}

export const failure = {
  test: (name: string, message = "It failed."): Failure => ({ id: name, test: testId(name), kind: "test", message }),
  finding: (message: string): Failure => ({ id: `a.ts > ${message}`, kind: "finding", file: "a.ts", message }),
  check: (message: string): Failure => ({ id: message, kind: "check", message }),
};

/** One run of a check. A string among the failures names a test. */
export function ran(passed: string[], failed: (string | Failure)[] = [], more: Partial<CheckEvidence> = {}) {
  const failures = failed.map((it) => (typeof it === "string" ? failure.test(it) : it));
  const [status, exitCode] = failures.length > 0 ? (["failed", 1] as const) : (["passed", 0] as const);
  const evidence: CheckEvidence = {
    name: "test",
    status,
    exitCode,
    passed: passed.map(testId),
    skipped: [],
    failures,
    ms: 1,
    ...more,
  };
  return evidence;
}

/** Names of tests, as the code that tells flakes holds them. */
export const knownFlakes = (...names: string[]) => new Set(names);

export const namesIn = ({ passed, failures }: CheckEvidence) => ({
  passed: passed.map(keyOf).toSorted(),
  failed: failures.map(({ id }) => id).toSorted(),
});
