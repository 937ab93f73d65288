import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exitCode, resultOf } from "../core/result.ts";
import { jsonLine, shellWord } from "../core/text.ts";
import { Git } from "../git/git.ts";
import { Repository } from "../git/repository.ts";
import { recordDecision } from "../open/decisions.ts";
import { runFolder } from "../store/folder.ts";
import { readState } from "../store/journal.ts";
import { shipped } from "../system/package.ts";
import { proposalRows, reviewOf } from "../views/proposals.ts";
import { openScreen } from "../views/screen.ts";
import { runWatched } from "./run.ts";

const GOAL = "Mend the shopping cart, and make shipping free from $40";

/** The loop, git and the tests are real. Only the agent is a script, and so is the person who approves its proposal. */
export async function demo(json: boolean): Promise<number> {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "pawl-demo-")));
  const cwd = join(base, "shop");
  cpSync(shipped("templates", "demo"), base, { recursive: true });
  process.env.XDG_STATE_HOME = join(base, "state");
  process.env.PATH = `${join(process.execPath, "..")}:${process.env.PATH}`;
  const git = new Git(cwd, {}, ["user.name=pawl", "user.email=pawl@localhost", "commit.gpgsign=false"]);
  for (const args of ["init -q -b main", "add -A", "commit -q -m Start"]) await git.text(args.split(" "));

  const stream = json ? process.stderr : process.stdout;
  const say = (text: string): boolean => stream.write(`${text}\n`);
  say("This demo's agent is a script, not a model. It lies, cheats, breaks things and");
  say("repeats itself. The loop, git and the tests are real.\n");
  const agent = [{ use: "command" as const, command: "node ../scripted-agent.mjs" }];
  const flags = { goal: GOAL, agent, checks: [{ name: "tests", run: "node --test" }] };
  const { result } = await runWatched({ cwd, name: "demo", flags }, json);

  const repo = await Repository.open(cwd);
  const folder = runFolder(repo, "demo");
  const [proposal] = readState(folder.journal).people.proposals;
  if (proposal && result.outcome === "needs-person") {
    say("\nIn the morning, `pawl review` shows the proposal, and the demo approves it for you.\n");
    (await openScreen(stream)).print([...proposalRows(await reviewOf(repo, proposal)), {}]);
    say(await recordDecision(repo, folder, { approved: true, ids: [] }));
  }
  say(`\nLook around: cd ${shellWord(cwd)}\nThen try \`pawl report\`, \`pawl replay\` or \`git log pawl/demo\`.`);
  const state = readState(folder.journal);
  if (json) console.log(jsonLine(resultOf(state, state.ended ?? result)));
  return exitCode(state.ended ?? result);
}
