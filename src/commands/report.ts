import { findRun } from "../store/folder.ts";
import { readState } from "../store/journal.ts";
import { markdownReport } from "../views/markdown.ts";
import { openRecords } from "./recorded.ts";

export async function report(cwd: string, name: string | undefined): Promise<number> {
  const repo = await openRecords(cwd);
  const folder = findRun(repo, name);
  process.stdout.write(await markdownReport(repo, folder, readState(folder.journal)));
  return 0;
}
