import { createInterface } from "node:readline";
import { jsonLine } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import { type Decision, decide, openProposals } from "../run/open/decisions.ts";
import { findRun, type RunFolder } from "../store/folder.ts";
import { readState } from "../store/journal.ts";
import { isLive } from "../store/lock.ts";
import { openRecords } from "../store/recorded.ts";
import { proposalRows, reviewOf } from "../views/proposals.ts";
import { isTerminal, openScreen } from "../views/screen.ts";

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
  const { proposals } = readState(folder.journal).people;
  const screen = await openScreen(process.stdout);
  if (proposals.length === 0) console.log(`Run ${folder.name} has no proposals.`);
  for (const proposal of proposals) {
    screen.print([...proposalRows(await reviewOf(repo, proposal)), {}]);
    const decision = ask && proposal.status === "open" ? await decisionOn(proposal.id, ask) : undefined;
    if (decision) console.log(`${await decide(repo, folder, decision)}\n`);
  }
  const [open, other] = openProposals(readState(folder.journal));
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
      word: `pawl reject --name ${folder.name} ${open.id} "the reason"`,
      tone: "strong",
      whole: true,
    },
  ]);
}

export async function review(cwd: string, name: string | undefined, json: boolean): Promise<number> {
  const repo = await openRecords(cwd);
  const folder = findRun(repo, name, (it) => openProposals(readState(it.journal)).length > 0);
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
