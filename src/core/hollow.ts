// Checks that pass without having looked at anything.
import type { Ending } from "./events.ts";
import type { State } from "./state.ts";

function whyHollow({ branch: { head, learned } }: State, { outcome }: Ending): string | undefined {
  const checks = (head.measurement ?? head.earlier)?.checks ?? [];
  // Work may remove the very folder that a count looks in, so a count is doubted only before any work.
  const count = checks.find(({ hollow, value }) => hollow && value !== undefined);
  if (count && outcome === "already-green") return `Check "${count.name}" ${count.hollow}`;
  // In a monorepo, one package may have no tests.
  const suites = checks.filter(({ name, value }) => value === undefined && !learned.static.has(name));
  const [first] = suites;
  return first && suites.every(({ hollow }) => hollow) ? `Check "${first.name}" ${first.hollow}` : undefined;
}

/** The ending, or `broken` in place of a green that rests on nothing. */
export function unlessHollow(state: State, ending: Ending): Ending {
  const why = ["done", "already-green"].includes(ending.outcome) && whyHollow(state, ending);
  return why
    ? { outcome: "broken", reason: `${why}, so passing it proves nothing. Mend the check, or leave it out.` }
    : ending;
}
