import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { type CheckEvidence, unrun } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";

export interface Scheduled {
  check: Check;
  evidence: CheckEvidence;
  /** Another check ran at the same time. */
  crowded: boolean;
}

/** The wanted checks and all that they come after, in their listed order. */
export function withPrerequisites(all: readonly Check[], wanted: readonly Check[]): Check[] {
  const names = new Set(wanted.map(({ name }) => name));
  const byName = new Map(all.map((check) => [check.name, check]));
  for (const name of names) for (const earlier of byName.get(name)?.after ?? []) names.add(earlier);
  return all.filter(({ name }) => names.has(name));
}

/** Runs checks side by side, but in `after` order, one at a time within a lock, and by themselves if named in `alone`. */
export async function schedule(
  checks: readonly Check[],
  alone: ReadonlySet<string>,
  runOne: (check: Check) => Promise<CheckEvidence>,
): Promise<Scheduled[]> {
  const slots = pLimit(Math.max(4, availableParallelism()));
  const running = new Set<Scheduled>();
  const done = new Map<string, Promise<Scheduled>>();

  // A linter would see the scripts that are laid out for another check.
  const isAlone = ({ name, scripts }: Check): boolean => alone.has(name) || scripts !== undefined;
  const free = (check: Check): boolean =>
    [...running].every(
      ({ check: other }) => !isAlone(check) && !isAlone(other) && (!check.lock || check.lock !== other.lock),
    );

  async function take(check: Check): Promise<Scheduled> {
    const earlier = await Promise.all(checks.filter(({ name }) => check.after?.includes(name)).map(start));
    const failed = earlier.find(({ evidence }) => evidence.status !== "passed")?.check.name;
    const mine = {
      check,
      crowded: false,
      evidence: unrun(check.name, `Not run, because "${failed}" must pass first.`),
    };
    if (failed) return mine;
    return slots(async () => {
      while (!free(check)) await Promise.race([...running].map((other) => start(other.check)));
      running.add(mine);
      if (running.size > 1) for (const each of running) each.crowded = true;
      mine.evidence = await runOne(check).finally(() => running.delete(mine));
      return mine;
    });
  }

  function start(check: Check): Promise<Scheduled> {
    const started = done.get(check.name) ?? take(check);
    done.set(check.name, started);
    return started;
  }

  const all = checks.map(start);
  await Promise.allSettled(all);
  return Promise.all(all);
}
