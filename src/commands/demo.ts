import { cpSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shellWord } from "../core/text.ts";
import { Git } from "../git/git.ts";
import { shipped } from "../system/package.ts";
import { runCommand } from "./run.ts";

/** The loop, git and the tests are real. Only the agent is a script. */
export async function demo(json: boolean): Promise<number> {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "pawl-demo-")));
  const cwd = join(base, "shop");
  cpSync(shipped("templates", "demo"), base, { recursive: true });
  process.env.XDG_STATE_HOME = join(base, "state");
  const git = new Git(cwd, {}, ["user.name=pawl", "user.email=pawl@localhost", "commit.gpgsign=false"]);
  for (const args of ["init -q -b main", "add -A", "commit -q -m Start"]) await git.text(args.split(" "));

  const say = json ? console.error : console.log;
  say("This demo's agent is a script, not a model. It lies, cheats, breaks things and");
  say("repeats itself. The loop, git and the tests are real.\n");
  process.env.PATH = `${join(process.execPath, "..")}:${process.env.PATH}`;
  const agent = [{ use: "command" as const, command: "node ../scripted-agent.mjs" }];
  const flags = { goal: "Mend the shopping cart", agent, checks: [{ name: "tests", run: "node --test" }] };
  const code = await runCommand({ cwd, name: "demo", flags }, json);
  say(`\nLook around: cd ${shellWord(cwd)}\nThen try \`pawl report\`, \`pawl replay\` or \`git log pawl/demo\`.`);
  return code;
}
