// The standing instructions for each role. Their words are in templates/.
import { parse } from "yaml";
import type { State } from "../core/state.ts";
import { template } from "../system/package.ts";

interface Finishes {
  worker: Record<"checks" | "goal" | "checkedTask" | "task" | "noChecks", string>;
  first: Record<string, string>;
  last: Record<string, string>;
}

function filled(name: string, values: Record<string, string>): string {
  return template(name).replaceAll(/\{\{(\w+)\}\}/g, (_, key: string) => values[key] ?? "");
}

/** `protectedFiles` says which those are here. */
export function rulesFor({ plan: { goal, checks }, settings }: State, protectedFiles: string): string {
  const finishes = parse(template("finishes.yaml")) as Finishes;
  if (goal.kind === "examine") return filled("examiner.md", finishes[goal.goes]);
  const { worker } = finishes;
  const until = goal.kind === "measure" ? settings.until : goal.until;
  const finish = goal.kind === "task" ? (until === "goal" ? worker.task : worker.checkedTask) : worker[until];
  const hasNone = settings.checksToCome && checks.every(({ agentWritten }) => agentWritten);
  return filled("rules.md", { finish: hasNone ? `${finish} ${worker.noChecks}` : finish, protected: protectedFiles });
}
