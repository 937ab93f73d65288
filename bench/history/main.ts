// Replays a repository's own commits as attempts, through the built command, and counts what reaches the branch.
import { resolve } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { CLI } from "../../test/support/world.ts";
import { replay, type Row } from "./replay.ts";
import { describeRow, describeTotals, totalsOf } from "./report.ts";
import { Scratch } from "./scratch.ts";

interface Flags {
  commits: number;
  until: string;
  check?: string[];
  setup?: string;
  cli?: string;
  env?: string[];
  tool?: string[];
  keep?: string;
  json?: boolean;
}

// npm runs a script at the top of the package, and names the folder that the user was in.
const fromUser = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);
const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

async function main(path: string, flags: Flags): Promise<void> {
  // With --json, stdout holds one object and the rows go to stderr.
  const print = flags.json ? console.error : console.log;
  const scratch = new Scratch(flags.cli ?? CLI);
  try {
    for (const name of flags.tool ?? []) scratch.addTool(name);
    for (const entry of flags.env ?? []) scratch.addVariable(entry);
    await scratch.confirmBuild();
    scratch.copyHistory(path);
    const rows: Row[] = [];
    for (const commit of scratch.commits(flags.until, flags.commits)) {
      const row = await replay(scratch, commit, { checks: flags.check, setup: flags.setup, keep: flags.keep });
      rows.push(row);
      print(describeRow(row));
    }
    const totals = totalsOf(rows);
    print(`\n${describeTotals(totals)}`);
    if (flags.json) console.log(JSON.stringify({ repository: path, rows, totals }, null, 2));
  } finally {
    scratch.remove();
  }
}

const program = new Command("npm run bench:history --")
  .description("Replays a repository's consecutive first-parent commits as attempts, and counts what lands.")
  .argument("<path>", "a repository, which may be bare and is only read", fromUser)
  .option("--commits <n>", "how many commits", count, 20)
  .option("--until <rev>", "the last commit", "HEAD")
  .option("--check <cmd>", "a check; repeatable (default: what pawl detects at each parent)", collect)
  .option("--setup <cmd>", "the set-up (default: what pawl detects)")
  .option("--cli <file>", "the dist/cli.js of another build", fromUser)
  .option("--env <name[=value]>", "a variable to add to the emptied environment; repeatable", collect)
  .option("--tool <name>", "a program of your PATH to add to git, node, npm and the shell's tools; repeatable", collect)
  .option("--keep <dir>", "keeps the clone and pawl's output where a commit is not whole or needs a person", fromUser)
  .option("--json", "prints the rows and totals as one object")
  .action(main);

await program.parseAsync().catch((error: Error) => program.error(error.message));
