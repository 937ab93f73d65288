// A proposal as a person reviews it: the reason, the tests that it overrules, and old beside new.
import { nameInCheck } from "../core/failures.ts";
import { isOnBranch, type State } from "../core/state.ts";
import type { Proposal } from "../core/state/people.ts";
import { oneLine } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { redact } from "../system/secrets.ts";
import { short, type Tone } from "./account.ts";
import { type FilePatch, filesInPatch, nameOfFile } from "./patch.ts";
import { type Row, spelledOut, under } from "./screen.ts";

export interface Review extends Pick<Proposal, "id" | "status" | "reason" | "cause" | "files" | "why"> {
  attempt: number;
  tests: { id: string; message: string }[];
  /** From the files as they were frozen to the attempt's. Null where its commits are on another machine. */
  diff: string | null;
}

export const PROPOSAL_TONES = { open: "warn", approved: "good", rejected: "bad" } as const;
const LISTED = 30;

export async function reviewOf(repo: Repository, proposal: Proposal): Promise<Review> {
  const { id, status, reason, cause, files, why, n, failures, before, after } = proposal;
  const isHere = (await repo.find(before.commit)) && (await repo.find(after.commit));
  // Where the tests lay in the product, such as examples in its comments, no protected file differs.
  const from = files.length > 0 || proposal.checks ? before.tree : `${after.commit}^`;
  const diff = isHere ? redact(await repo.diff(from, after.tree, "-M")) : null;
  const tests = failures.map((it) => ({ id: nameInCheck(it), message: it.message }));
  return { id, status, reason, cause, files, why, attempt: n, tests, diff };
}

const LINE_TONES: Partial<Record<string, Tone>> = { "+": "good", "-": "bad" };

function fileRows(file: FilePatch): Row[] {
  const lines = spelledOut(file.body).split(/\r?\n/).filter(Boolean);
  const rows = lines.map((line): Row => {
    const tone = line.startsWith(" ") ? undefined : (LINE_TONES[line.charAt(0)] ?? "dim");
    return { word: line, tone, whole: true };
  });
  return [{ label: "File", word: nameOfFile(file), tone: "strong", whole: true }, ...rows];
}

export function proposalRows({ id, status, reason, cause, why, attempt, tests, diff }: Review): Row[] {
  const overruled = tests.slice(0, LISTED).map((it) => oneLine(`${it.id}: ${it.message}`, 300));
  if (tests.length > LISTED) overruled.push(`and ${tests.length - LISTED} more; --json lists them`);
  const changes =
    diff === null ? [{ text: "Its commits are on another machine." }] : [...filesInPatch(diff).flatMap(fileRows), {}];
  return [
    {
      label: "Proposal",
      word: `${id}, ${status}`,
      tone: PROPOSAL_TONES[status],
      text: `from attempt ${attempt}. ${cause}`,
    },
    { label: "Reason", text: reason },
    ...under("You said", why ? [why] : []),
    ...under("Overrules", overruled),
    ...changes,
  ];
}

/** Work that nothing proves: a task's, or else the goal's. */
export function doubtRows({ plan, attempts }: State, id?: string): Row[] {
  const task = id === undefined ? undefined : plan.tasks.get(id);
  const landed = attempts.filter((it) => isOnBranch(it) && it.goal.kind !== "examine" && it.goal.task?.id === id);
  const commands = landed
    .slice(0, LISTED)
    .map(({ judged }): Row => ({ word: `git show ${short(judged?.commit ?? "")}`, whole: true }));
  return [
    { label: "Unproved", word: task ? `task ${task.id}:` : "the goal", tone: "warn", text: task?.title },
    { label: "Why", text: task?.reason ?? plan.conclusion?.doubt },
    ...under("Its work", commands),
  ];
}
