import { chmodSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { Refusal } from "../../src/core/errors.ts";
import type { Event } from "../../src/core/events.ts";
import { noCommands, spelledOut } from "../../src/views/screen.ts";
import { timeSplit } from "../../src/views/totals.ts";
import {
  attempt,
  ended,
  flipped,
  goal,
  notice,
  PROVED,
  redStart,
  taskDone,
  taskSetAside,
  type Story,
} from "../support/journal.ts";
import {
  append,
  CALC,
  FIX_ADD,
  FIX_DOUBLE,
  flag,
  NO_NPM,
  QUICK,
  runWith,
  scripted,
  usage,
  write,
} from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { record, viewsOf } from "../support/views.ts";
import { until } from "../support/world.ts";

const COMMAND = /^\s*::|##\[/m;
const DONE = append("STATUS.md", "DONE");
const MENDED: Story = [redStart(), attempt(1, PROVED), ended("done")];

test("a finished run: what was chosen, each verdict, the proof, the gap and the commands", async () => {
  const w = world(CALC);
  const spend = usage({ costUsd: 0.25, inputTokens: 900, outputTokens: 80, cacheReadTokens: 20 });
  const { stderr, result } = await runWith(w, [`${FIX_ADD}; ${DONE}; ${spend}`, `${FIX_DOUBLE}; ${DONE}; ${spend}`]);
  for (const line of stderr.trimEnd().split("\n")) expect(line).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ /);
  expect(stderr).toMatch(/Checks +test: npm test \(detected\)\n.*Set-up +none\n.*Agent .*run\n.*Sandbox +off\n/);
  expect(stderr).toContain("20 iterations · 8h · $20.00 · 30m an attempt");
  expect(stderr).toMatch(/Attempt 1 +accepted: .* It falsely claimed DONE/);
  expect(stderr).toMatch(/Done +Every check passes on a clean checkout[^]*2 times; the checks refuted 1[^]*\$0\.50/);
  expect(stderr).toContain("pawl merge r");
  expect((await w.pawl(.../pawl (diff .*)/.exec(stderr)![1].split(" "))).stdout).toContain("+export const add");

  expect(await viewsOf(w).list()).toMatch(/^r +done +2 +0 +\$0\.50 +\d{4}-/m);
  expect((await w.pawl("status", "r", "--json")).json).toMatchObject({ ...result, elapsedMs: expect.any(Number) });
  const { stdout: report } = await w.pawl("report");
  expect(report).toContain("| test | 2 failed, 1 passed | ✅ 3 passed |");
  expect(report).toContain("1 file changed, +2 −2");
  expect(report).toContain("1,800 uncached input, 40 read from cache, 0 written to cache, 160 output");
});

test("checks that already pass say that nothing was done, in every view", async () => {
  const w = world({ fixed: "" });
  const { stderr } = await runWith(w, [""], ...QUICK);
  const views = viewsOf(w);
  for (const view of [stderr, ...Object.values(await views.all())]) {
    expect(view).toMatch(/Nothing done[^]*nothing was done[^]*--until goal/);
    expect(view).not.toContain("pawl merge");
  }
  await expect(views.replay()).rejects.toThrow("nothing to replay");
});

test("a stuck run is handed over, on another machine too", async () => {
  const w = world({ ...CALC, ...NO_NPM });
  const { stderr } = await runWith(w, [`${FIX_ADD}; ${append("STATUS.md", "Suspect the factor.")}`, ""]);
  const clone = join(w.base, "clone");
  w.git("clone", "-q", w.repo, clone);
  w.git("-C", clone, "fetch", "-q", "origin", "refs/pawl/*:refs/pawl/*");
  const there = viewsOf(w, "r", clone);
  const { summary, markdown, page } = await there.all();
  for (const view of [stderr, summary, markdown, page])
    expect(view).toMatch(/Stuck[^]*double .*6 == 4[^]*Suspect the factor\.[^]*pawl say --name r[^]*pawl resume r/);
  expect(page).toMatch(/a \+ b[^]*stayed on another machine/);
  expect(await there.replay(1)).toMatch(/another machine[^]*Attempt 1 +accepted/);
});

test("the command that a ceiling or an approval offers carries the run on", async () => {
  const w = world({ "pawl.yaml": "approve: { finish: true }\n" });
  const { stderr } = await runWith(w, ["touch a", "touch fixed"], ...QUICK, "--max-iterations", "1");
  const follow = (view: string, label: string) =>
    w.pawl(...new RegExp(`${label} +pawl (.*)`).exec(view)![1].split(" "));
  const held = await follow(stderr, "Resume");
  expect(held.code).toBe(5);
  await follow(held.stdout, "Approve");
  const approved = await viewsOf(w).status();
  expect(approved).not.toContain("pawl approve");
  expect((await follow(approved, "Resume")).code).toBe(0);
});

test("the merge that a run in place offers brings its work to the user's branch", async () => {
  const w = world();
  const { stderr } = await runWith(w, ["touch fixed"], ...QUICK, "--in-place");
  await w.pawl(.../Merge +pawl (.*)/.exec(stderr)![1].split(" "));
  expect(w.git("status", "--short", "--branch")).toBe("## main");
  expect(w.git("ls-tree", "--name-only", "main")).toBe("fixed");
});

test("a run is live, can be followed, and has crashed once its process is gone", async () => {
  const w = world();
  const [go, second] = [flag(w, "go"), flag(w, "second")];
  const agent = scripted(w, `echo Reading the code; ${go.await}; touch a`, `${second.raise}; sleep 60`);
  const run = w.start("run", "--name", "r", ...QUICK, ...agent.flags);
  const views = viewsOf(w);
  const transcript = ".git/pawl/runs/r/attempts/1/transcript.jsonl";
  await until(() => w.exists(transcript) && w.read(transcript).endsWith("\n"));
  expect(await views.status()).toMatch(/Attempt 1 +working.*\n +says Reading the code/);
  expect(JSON.parse(await views.list(true)).runs).toMatchObject([{ run: "r", outcome: "live" }]);
  const follower = w.start("status", "--follow");
  await until(() => follower.seen.stdout.includes("Ceilings"));
  go.set();
  await until(second.isSet);
  run.child.kill("SIGKILL");
  expect((await follower.done).stdout).toMatch(/Attempt 1 +accepted[^]*Crashed[^]*pawl resume r/);
  expect(await views.list()).toMatch(/^r +crashed/m);
  expect(await views.markdown()).toMatch(/^## Crashed/);
});

test("status lists jobs, and one damaged journal hides no other run", async () => {
  const w = world({ "pawl.yaml": 'jobs:\n  nightly: { cron: "0 2 * * *" }\n' });
  expect(await viewsOf(w).list()).toMatch(/no runs yet[^]*nightly .*\d{4}-\d\d-\d\d 02:00 +never/);
  record(w, MENDED, [], "other").damage();
  expect(JSON.parse(await record(w, MENDED).list(true))).toMatchObject({
    runs: [{ run: "r" }],
    jobs: [{ name: "nightly" }],
    problems: [expect.stringContaining("damaged")],
  });
});

test("a replay has every step, and refuses an attempt that was not made", async () => {
  const w = world();
  const call = `echo '{"type":"call","id":"1","tool":"bash","input":{"command":"ls src"}}'`;
  const result = `echo '{"type":"result","id":"1","output":"no such\\\\nfolder","isError":true}'`;
  await runWith(
    w,
    [`echo Looking; ${call}; ${result}; ${usage({ inputTokens: 1200 })}; touch a`, "touch fixed"],
    ...QUICK,
  );
  expect((await w.pawl("replay", "--attempt", "1")).stdout).toMatch(
    /Briefing +# Goal[^]*says Looking\n.*bash ls src\n.*error in \d+ms no such\n +folder\n.*1,200 uncached input · cost unknown\nAttempt 1/,
  );
  const views = viewsOf(w);
  expect(await views.replay()).toContain("attempt 2 of 2");
  await expect(views.replay(3)).rejects.toThrow("1 to 2");
});

test("an agent's words stay words in every view", async () => {
  const w = world();
  const words =
    "\x1b[31m\x1b]0;title\x07 \u202e <img src=x> [a](http://127.0.0.1/a) **b** `c` | @someone fixes #12 GH-3 " +
    `http://127.0.0.1/o/r/issues/4 ##[error]x ${w.repo}/src/a.js /home/else/b.js GET /api/users`;
  const notes = `${words}\n\`\`\`\n# Heading\n  ::error::x\nBLOCKED: ${words}\n`;
  const { stderr } = await runWith(w, [`${write("STATUS.md", notes)}; cat STATUS.md; touch '@a <b>'`], ...QUICK);
  const views = viewsOf(w);
  const { summary, markdown: report, page: html } = await views.all();
  const texts = [stderr, report, summary, await views.list(true), await views.replay()];
  for (const view of texts) expect(view).not.toMatch(COMMAND);
  for (const view of [...texts.filter((it) => it[0] !== "{"), html]) {
    expect(view).toContain("someone");
    for (const character of ["\x1b", "\x07", "\u202e"]) expect(view).not.toContain(character);
  }
  expect(html).not.toContain("<img");
  const rendered = new MarkdownIt({ html: true, linkify: true }).render(report);
  expect(rendered).not.toMatch(/<img|<a |<h1|<b>|<strong>b|<code>c/);
  expect(rendered).not.toMatch(/@\w|#\d|GH-\d|issues\/\d|\/home|my repo/);
  expect(report).not.toContain(w.base);
  expect(report).toContain("…/a.js …/b.js GET /api/users");
});

test("the report stays within its size however much there is to say", async () => {
  const many = Array.from({ length: 50 }, (_, n) => `${n}${"*".repeat(5000)}`);
  const story = many.map((long, at): Story => {
    const check = { name: long, run: long, agentWritten: true };
    return [
      goal.task(long, check),
      attempt(at + 1, { files: [long], editedTests: many, suppressions: many }),
      at % 2 ? taskDone(long) : taskSetAside(long),
      flipped(long),
      notice(long),
    ];
  });
  const report = await record(world(), [redStart(), story, ended("ceiling")]).markdown();
  expect(report.length).toBeGreaterThan(45_000);
  expect(report.length).toBeLessThanOrEqual(60_000);
  expect(report).toMatch(/pawl resume r[^]*has every attempt in full\.\n$/);
});

test("the page's diff hides no change of mode, and no text that looks like a header", async () => {
  const w = world({ "a b.sh": "1\n" });
  const change = () => {
    w.write({ "a b.sh": "1\nx\rindex hidden\n" });
    chmodSync(join(w.repo, "a b.sh"), 0o755);
  };
  const views = record(w, MENDED, [change]);
  expect(await views.page()).toMatch(/"file">a b\.sh\n[^]*new mode 100755[^]*\+x\\u\{d\}index hidden/);
});

test("the page says where it cut a diff or a transcript", async () => {
  const w = world();
  const views = record(w, MENDED, [() => w.write({ numbers: "12345\n".repeat(60_000) })]);
  views.said(1, ["First", ...Array(900).fill("word ".repeat(140)), "Last"]);
  const html = await views.page();
  expect(html).toMatch(/Cut short.*pawl diff r[^]*Cut short.*git diff[^]*First[^]*pawl replay r --attempt 1[^]*Last/);
  expect(html.length).toBeLessThan(800_000);
});

test("a page that cannot be written is refused", async () => {
  const w = world();
  await expect(record(w, MENDED).page(join(w.base, "no/folder.html"))).rejects.toThrow(Refusal);
});

test("no text becomes a workflow command, and ordinary text is left alone", () => {
  const texts = fc.array(fc.constantFrom(":", "#", "[", " ", "\t", "\n", "\u200b", "\u00a0", "\u2028", "a"), {
    size: "medium",
  });
  fc.assert(
    fc.property(texts, (parts) => !COMMAND.test(noCommands(parts.join("")).replaceAll("\u200b", ""))),
    { seed: 1, numRuns: 5000 },
  );
  expect(noCommands("std::io ## [a]")).toBe("std::io ## [a]");
  expect(spelledOut("rm\x1b[2K\r\u202e é\r\n")).toBe("rm\\u{1b}[2K\\u{d}\\u{202e} é\r\n");
});

test("time is split so that it adds up, with attempts side by side", () => {
  const events = [
    ["measured", 10],
    ["waiting", 11],
    ["launched", 111, 1],
    ["launched", 111, 2],
    ["returned", 611, 1],
    ["judged", 700, 1],
    ["returned", 1111, 2],
    ["judged", 1131, 2],
    ["ended", 1133],
  ].map(([type, ms, n]) => ({ type, ms, n }) as Event);
  expect(Object.fromEntries(timeSplit(events))).toEqual({ agent: 1000, checks: 30, waiting: 100, pawl: 3 });
});
