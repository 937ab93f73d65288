// The commands that only read a run, called in this process, and runs that are written down in place of being made.
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { replay } from "../../src/commands/replay.ts";
import { report } from "../../src/commands/report.ts";
import { status } from "../../src/commands/status.ts";
import { eventsOf, NOON, type Story } from "./journal.ts";
import { enter } from "./test-world.ts";
import type { World } from "./world.ts";

/** What a command's function writes to stdout. Only one may run at a time. */
export async function printedBy(command: () => Promise<unknown>) {
  let text = "";
  const spies = [
    vi.spyOn(process.stdout, "write").mockImplementation((chunk) => Boolean((text += String(chunk)))),
    vi.spyOn(console, "log").mockImplementation((line) => void (text += `${line}\n`)),
  ];
  try {
    await command();
    return text;
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}

export function viewsOf(w: World, name = "r", cwd = w.repo) {
  enter(w);
  const views = {
    list: (json = false) => printedBy(() => status(cwd, undefined, { json })),
    status: () => printedBy(() => status(cwd, name, {})),
    json: async () => JSON.parse(await printedBy(() => status(cwd, name, { json: true }))),
    markdown: () => printedBy(() => report(cwd, name)),
    replay: (attempt?: number) => printedBy(() => replay(cwd, name, { attempt })),
    async page(path = join(w.base, "report.html")) {
      await printedBy(() => report(cwd, name, path));
      return readFileSync(path, "utf8");
    },
    /** The three that are made from one account. */
    all: async () => ({ summary: await views.status(), markdown: await views.markdown(), page: await views.page() }),
  };
  return views;
}

const folderOf = (w: World, name: string) => join(w.repo, ".git/pawl/runs", name);

/** Stores a run with this journal. Attempt `n` gets a commit on the run's branch, with what `work[n - 1]` changes. */
export function record(w: World, story: Story, work: (() => unknown)[] = [], name = "r") {
  const head = () => w.git("rev-parse", "HEAD", "HEAD^{tree}").split("\n");
  const commits = [head()];
  w.git("checkout", "-q", "-b", `pawl/${name}`);
  for (const change of work) {
    change();
    w.commit();
    commits.push(head());
  }
  w.git("checkout", "-q", "main");

  const lines = eventsOf(story).map((event) =>
    JSON.stringify(event.type === "started" ? { ...event, run: name } : event),
  );
  const journal = `${lines.join("\n")}\n`.replaceAll(
    /"(commit|tree)-(\d+)"/g,
    (same, kind, n) => JSON.stringify(commits[n]?.[kind === "commit" ? 0 : 1]) ?? same,
  );
  mkdirSync(folderOf(w, name), { recursive: true });
  writeFileSync(join(folderOf(w, name), "journal.jsonl"), journal);
  return {
    ...viewsOf(w, name),
    damage: () => appendFileSync(join(folderOf(w, name), "journal.jsonl"), "{\n"),
    /** Gives attempt `n` a briefing, and a transcript in which the agent said these. */
    said(n: number, texts: string[]) {
      const folder = join(folderOf(w, name), "attempts", String(n));
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, "briefing.md"), "# Goal\n");
      const entries = texts.map((text) => `${JSON.stringify({ type: "text", text, at: NOON })}\n`);
      writeFileSync(join(folder, "transcript.jsonl"), entries.join(""));
    },
  };
}
