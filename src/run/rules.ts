// The standing instructions for each role. Their words are in templates/.
import { parse } from "yaml";
import type { State } from "../core/state.ts";
import { describeProtection } from "../judge/protected.ts";
import { template } from "../system/package.ts";
import { protectionOf } from "./grounds.ts";
import { filesIn } from "./lab.ts";
import type { Run } from "./run.ts";

interface Finishes {
  worker: Record<"checks" | "goal" | "checkedTask" | "task" | "noChecks", string>;
  first: Record<string, string>;
  last: Record<string, string>;
}

let finishes: Finishes | undefined;

function filled(name: string, values: Record<string, string>): string {
  return template(name).replaceAll(/\{\{(\w+)\}\}/g, (_, key: string) => values[key] ?? "");
}

/** By run: what was last said of its protected files. Listing a large tree takes longer than the rest of an iteration. */
const described = new WeakMap<Run, { tree: string; key: string; text: string }>();

export async function protectedFilesOf(run: Run): Promise<string> {
  const { repo, state, evidence } = run;
  const { tree } = state.branch.frozen.at(-1) ?? state.base;
  const protection = protectionOf(state, evidence);
  const key = JSON.stringify(protection, (_, value: unknown) => (value instanceof Set ? [...value] : value));
  const known = described.get(run);
  const hasSameFiles =
    known?.key === key && (await repo.changes(known.tree, tree)).every(({ before, after }) => before && after);
  const text = hasSameFiles ? known.text : describeProtection(protection, await filesIn(repo).files(tree));
  described.set(run, { tree, key, text });
  return text;
}

/** `protectedFiles` says which those are here. */
export function rulesFor({ plan: { goal, checks }, settings }: State, protectedFiles: string): string {
  finishes ??= parse(template("finishes.yaml")) as Finishes;
  if (goal.kind === "examine") return filled("examiner.md", finishes[goal.goes]);
  const { worker } = finishes;
  const until = goal.kind === "measure" ? settings.until : goal.until;
  const finish = goal.kind === "task" ? (until === "goal" ? worker.task : worker.checkedTask) : worker[until];
  const hasNone = settings.checksToCome && checks.every(({ agentWritten }) => agentWritten);
  return filled("rules.md", { finish: hasNone ? `${finish} ${worker.noChecks}` : finish, protected: protectedFiles });
}
