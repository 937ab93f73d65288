// Work of an attempt that no commit on the branch can hold.
import type { Ending } from "./events.ts";
import type { State } from "./state.ts";
import { some } from "./text.ts";

const MOST_NAMED = 5;

/** What the next agent is told of stashes and side branches. */
export function setAsideNotes({ attempts, work }: State): string[] {
  const recent = attempts.filter(({ iteration }) => iteration >= (work.last?.iteration ?? 0));
  const notes = recent.flatMap(({ n, returned }) =>
    (returned?.setAside ?? []).map(({ name, commit }) => {
      const command = name.startsWith("stash@") ? "stash apply" : "merge --squash";
      return `Attempt ${n} left work in its ${name}, which is not in these files. \`git ${command} ${commit.slice(0, 12)}\` brings it back.`;
    }),
  );
  return notes.slice(-MOST_NAMED);
}

/** More attempts would only make the same edit again. */
export function submoduleEdited({ work: { last }, budget, run }: State): Ending | undefined {
  const paths = last?.returned.leftOut.filter(({ kind }) => kind === "submodule").map(({ path }) => path) ?? [];
  if (!last || paths.length === 0 || budget.justResumed) return undefined;
  const reason =
    `Attempt ${last.n} changed ${some(paths)} inside a submodule, and pawl commits to one repository only. ` +
    `The files are in .git/pawl-held/${run}/${last.n}. If they are right, commit them in the submodule and start a new run.`;
  return { outcome: "needs-person", reason };
}
