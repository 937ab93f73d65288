import { writeFile } from "node:fs/promises";
import { messageOf, Refusal } from "../core/errors.ts";
import { findRun } from "../store/folder.ts";
import { readEvents, readState } from "../store/journal.ts";
import { isLive } from "../store/lock.ts";
import { markdownReport } from "../views/markdown.ts";
import { htmlReport } from "../views/page/index.ts";
import { openRecords } from "../store/recorded.ts";

export async function report(cwd: string, name: string | undefined, html?: string): Promise<number> {
  const repo = await openRecords(cwd);
  const folder = findRun(repo, name);
  if (html === undefined) {
    process.stdout.write(await markdownReport(repo, folder, readState(folder.journal)));
    return 0;
  }
  const live = isLive(folder);
  await writeFile(html, await htmlReport(repo, folder, readEvents(folder.journal), live)).catch((error: unknown) => {
    throw new Refusal(`The report cannot be written: ${messageOf(error)}`);
  });
  console.log(`Wrote the report of ${folder.name} to ${html}.`);
  return 0;
}
