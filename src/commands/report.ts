import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { messageOf, Refusal } from "../core/errors.ts";
import { findRun } from "../store/folder.ts";
import { readEvents, readState } from "../store/journal.ts";
import { isLive } from "../store/lock.ts";
import { openRecords } from "../store/recorded.ts";
import { markdownReport } from "../views/markdown.ts";
import { htmlReport } from "../views/page/index.ts";

export async function report(cwd: string, name: string | undefined, html?: string | true): Promise<number> {
  const repo = await openRecords(cwd);
  const folder = findRun(repo, name);
  if (html === undefined) {
    process.stdout.write(await markdownReport(repo, folder, readState(folder.journal)));
    return 0;
  }
  const live = isLive(folder);
  // A page in the checkout would be a part of the next run, and would outlast this one.
  const path = html === true ? join(folder.path, "report.html") : html;
  await writeFile(path, await htmlReport(repo, folder, readEvents(folder.journal), live)).catch((error: unknown) => {
    throw new Refusal(`The report cannot be written: ${messageOf(error)}`);
  });
  console.log(`Wrote the report of ${folder.name} to ${html === true ? pathToFileURL(path).href : path}`);
  return 0;
}
