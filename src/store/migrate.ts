// Records of earlier formats, as today's. A journal is never rewritten, since other machines compare it byte for
// byte, so a run that began in format 1 has events of both formats, and each is told by its shape.
import { DEFAULT_LIMITS } from "../core/ceilings.ts";
import type { Commit, Event, EventOf, Goal, TaskNote } from "../core/events.ts";
import type { CheckEvidence, Failure } from "../core/evidence.ts";
import type { Check, Limits, Settings } from "../core/settings.ts";
import type { TestId } from "../core/test-id.ts";

interface GoalOfFormat1 {
  id: string;
  wants: "green" | "red" | "evidence";
  task?: TaskNote;
  tolerates?: string[];
  adds?: Check[];
  foresees?: Check[];
  taskCount?: number;
  freezes?: Commit;
}

type Stamp = Pick<Event, "at" | "ms">;

type EventOfFormat1 = Stamp &
  (
    | EventOf<"started">
    | (EventOf<"returned"> & { proposedCheck?: string })
    | { type: "goal"; goal: GoalOfFormat1 }
    | ({ type: "resumed" } & Pick<Settings, "limits" | "ladder" | "push" | "pr" | "sandbox">)
  );

const withStalls = (limits: Limits): Limits => ({ ...limits, stalls: DEFAULT_LIMITS.stalls });

function goalOf({ id, wants, task, tolerates = [], adds, foresees }: GoalOfFormat1): Goal {
  if (wants === "evidence") return { id, kind: "measure", adds, foresees };
  if (wants === "red") return { id, kind: "examine", task, goes: "first" };
  return task
    ? { id, kind: "task", task, until: "checks", tolerates, adds }
    : { id, kind: "work", until: "checks", adds };
}

/** One stored event, as the events of today that it amounts to. */
export function migrateEvent(stored: unknown): Event[] {
  const event = stored as EventOfFormat1;
  const { at, ms } = event;
  if (event.type === "started" && event.version === 1) {
    // It goes on under the rules that it began with: passing checks end it, and a task with no check goes red first.
    const limits = withStalls(event.settings.limits);
    return [{ ...event, settings: { ...event.settings, limits, until: "checks", redFirstTasks: true } }];
  }
  if (event.type === "returned" && event.proposedCheck) return [{ ...event, checks: [event.proposedCheck] }];
  if (event.type === "goal" && "wants" in event.goal) {
    const { freezes, taskCount } = event.goal;
    const goal: Event = {
      type: "goal",
      goal: goalOf(event.goal),
      freeze: freezes && { frozen: [freezes], files: [] },
      at,
      ms,
    };
    // Only how many there were was recorded.
    const tasks = Array.from({ length: taskCount ?? 0 }, () => ({ id: "", title: "" }));
    return taskCount === undefined ? [goal] : [goal, { type: "listed", tasks, at, ms }];
  }
  if (event.type === "resumed" && !("settings" in event)) {
    const { type, at: _at, ms: _ms, ...settings } = event;
    return [{ type, settings: { ...settings, limits: withStalls(settings.limits) }, at, ms }];
  }
  return [stored as Event];
}

/** Format 1 joined the parts of an id, so whether it starts with a file or with a package has to be guessed. */
function testOf(id: string): TestId {
  const [first = "", ...rest] = id.split(" > ");
  const isFile = /\.[a-z]{1,4}( #\d+)?$/.test(first) && !/^[^/]+\.(com|org|net|io|dev|in)$/.test(first);
  if (isFile) return { file: first, path: rest };
  const isPackage = rest.length === 0 && /^[\w-]+\.[\w.]+\/\S+$/.test(first);
  return { path: [first, ...rest], ...(isPackage && { isPackage }) };
}

function failureOf(failure: Failure): Failure {
  if (failure.kind === "finding") return { rule: failure.id.split(" > ")[1], ...failure };
  return failure.kind === "check" || failure.test ? failure : { ...failure, test: testOf(failure.id) };
}

export function migrateEvidence(stored: unknown): CheckEvidence {
  const evidence = stored as Omit<CheckEvidence, "passed" | "skipped"> &
    Record<"passed" | "skipped", (string | TestId)[]>;
  const tests = (ids: (string | TestId)[]): TestId[] => ids.map((id) => (typeof id === "string" ? testOf(id) : id));
  return {
    ...evidence,
    passed: tests(evidence.passed),
    skipped: tests(evidence.skipped),
    failures: evidence.failures.map(failureOf),
  };
}
