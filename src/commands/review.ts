import { createInterface } from "node:readline";
import { jsonLine, shellWord } from "../core/text.ts";
import { waitingItems } from "../core/waiting.ts";
import type { Repository } from "../git/repository.ts";
import { type Decision, decide } from "../open/decisions.ts";
import { findRun, type RunFolder } from "../store/folder.ts";
import { readState } from "../store/journal.ts";
import { isLive } from "../store/lock.ts";
import { openRecords } from "../store/recorded.ts";
import { doubtRows, proposalRows, reviewOf } from "../views/proposals.ts";
import { isTerminal, openScreen, type Row } from "../views/screen.ts";

type Ask = (question: string) => Promise<string | undefined>;

/** Undefined leaves the proposal open, as the end of the input does. */
async function decisionOn(id: string, ask: Ask): Promise<Decision | undefined> {
  for (;;) {
    const answer = (await ask(`${id}: [a]pprove, [r]eject, or [l]eave it open? `))?.trim().toLowerCase() ?? "l";
    if (/^a(pprove)?$/.test(answer)) return { approved: true, ids: [id] };
    if (/^(l(eave)?)?$/.test(answer)) return undefined;
    const why = /^r(eject)?$/.test(answer) ? (await ask("Why? The next agent is told: "))?.trim() : undefined;
    if (why) return { approved: false, ids: [id], why };
  }
}

async function show(repo: Repository, folder: RunFolder, ask?: Ask): Promise<void> {
  const state = readState(folder.journal);
  const screen = await openScreen(process.stdout);
  const waiting = waitingItems(state);
  const pages = new Map<string, Row[]>();
  for (const proposal of state.people.proposals) pages.set(proposal.id, proposalRows(await reviewOf(repo, proposal)));
  for (const { of, id } of waiting.filter((it) => it.of !== "proposal"))
    pages.set(id, doubtRows(state, of === "task" ? id : undefined));
  if (pages.size === 0) console.log(`Run ${folder.name} has no proposals, and nothing unproved.`);
  for (const [id, rows] of pages) {
    screen.print([...rows, {}]);
    const decision = ask && waiting.some((it) => it.id === id) ? await decisionOn(id, ask) : undefined;
    if (decision) console.log(`${await decide(repo, folder, decision)}\n`);
  }
  const [open, other] = waitingItems(readState(folder.journal));
  if (!open) return;
  screen.print([
    {
      label: other ? "Approve all" : "Approve",
      word: `pawl approve --name ${folder.name}`,
      tone: "strong",
      whole: true,
    },
    {
      label: "Or reject",
      word: `pawl reject --name ${folder.name} ${shellWord(open.id)} "the reason"`,
      tone: "strong",
      whole: true,
    },
  ]);
}

export async function review(cwd: string, name: string | undefined, json: boolean): Promise<number> {
  const repo = await openRecords(cwd);
  const folder = findRun(repo, name, (it) => waitingItems(readState(it.journal)).length > 0);
  if (json) {
    const proposals = await Promise.all(readState(folder.journal).people.proposals.map((it) => reviewOf(repo, it)));
    console.log(jsonLine({ run: folder.name, proposals }));
  } else if (isTerminal(process.stdin) && isTerminal(process.stdout) && !isLive(folder)) {
    // Not as a terminal, so that Ctrl-C stays a signal.
    const input = createInterface({ input: process.stdin, terminal: false });
    const lines = input[Symbol.asyncIterator]();
    const ask: Ask = async (question) => {
      process.stdout.write(question);
      return (await lines.next()).value as string | undefined;
    };
    await show(repo, folder, ask).finally(() => input.close());
  } else await show(repo, folder);
  return 0;
}
