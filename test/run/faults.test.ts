import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { flag, QUICK, runWith, scripted, usage } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { CLI, ROOT } from "../support/world.ts";

test("a full disk breaks the run, and a resume finds its work and spend", async ({ skip }) => {
  const w = world();
  const mountable =
    ["unshare", "mount"].every((tool) => w.link(tool)) && (await w.spawn(["unshare", "-Urm", "true"]).done).code === 0;
  skip(!mountable, "it needs user namespaces, to mount a small disk");
  const disk = join(w.base, "disk");
  const agent = scripted(
    w,
    `touch a; ${usage({ costUsd: 1 })}; sleep 0.3; cat /dev/zero > ${disk}/filler; exit 0`,
    "touch fixed",
  );
  const script = `mkdir ${disk}; mount -t tmpfs -o size=2m tmpfs ${disk}; cp -a . ${disk}/repo; cd ${disk}/repo
    node ${CLI} run --json --check '${QUICK[1]}' --agent-cmd ${agent.command}; rm ../filler
    node ${CLI} resume --json; git ls-tree --name-only pawl/make-the-checks-pass`;
  const [full, resumed, ...files] = (await w.spawn(["unshare", "-Urm", "sh", "-c", script]).done).stdout
    .trim()
    .split("\n");
  expect(JSON.parse(full)).toMatchObject({
    outcome: "broken",
    reason: expect.stringMatching(/no space left|out of diskspace/i),
  });
  expect([JSON.parse(resumed), files]).toMatchObject([{ outcome: "done", costUsd: 1 }, ["a", "fixed"]]);
});

test.each([86_400_000, -86_400_000])("a clock that jumps by %d ms moves no ceiling", async (jump) => {
  const w = world();
  const jumped = flag(w, "jumped");
  const clock = `const Real = Date, { existsSync } = require("node:fs");
    const now = () => Real.now() + (existsSync(${JSON.stringify(jumped.path)}) ? ${jump} : 0);
    globalThis.Date = class extends Real { static now = now; constructor(...args) { super(...(args.length ? args : [now()])); } };`;
  writeFileSync(join(w.base, "clock.cjs"), clock);
  w.env.NODE_OPTIONS = `--require ${join(w.base, "clock.cjs")}`;
  const run = await runWith(w, [`${jumped.raise}; sleep 0.5; touch a`, "touch fixed"], ...QUICK, "--max-time", "1h");
  expect([run.code, run.result.elapsedMs > 0, run.result.elapsedMs < 3_600_000]).toEqual([0, true, true]);
});

test("a damaged journal, and one from a newer pawl, are refused and left as they are", async () => {
  const w = world();
  await runWith(w, ["touch a"], ...QUICK, "--max-iterations", "1");
  const path = ".git/pawl/runs/r/journal.jsonl";
  const good = w.read(path);
  w.git("update-ref", "-d", "refs/pawl/r/state");
  for (const [text, message] of [
    [good.replace('{"type":"launched"', "?"), /Line \d+ of .* is damaged/],
    [good.replace(/"version":\d+/, '"version":99'), /needs a newer pawl/],
  ] as const) {
    w.write({ [path]: text });
    expect(await w.pawl("resume", "r")).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect(w.read(path)).toBe(text);
  }
});

test("a run recorded in format 1 opens whole and goes on", async () => {
  const w = world({}, { commit: false });
  w.git("fetch", "-q", "--update-head-ok", join(ROOT, "test/fixtures/run-v1.bundle"), "refs/*:refs/*");
  w.git("reset", "-q", "--hard");
  const agent = scripted(
    w,
    `echo 'export const add = (a, b) => a + b, double = (a) => a * 2, negate = (a) => -a;' > src/calc.mjs; ${usage({ costUsd: 1, inputTokens: 1 })}`,
  );
  const { json } = await w.pawl("resume", "old", "--max-iterations", "9", "--json", ...agent.flags);
  expect(json).toMatchObject({
    outcome: "done",
    iterations: 4,
    costUsd: 1.75,
    tokens: 301,
    claims: { made: 1, refuted: 1 },
  });
  expect(json.attempts.map((it: any) => it.verdict)).toEqual(["accepted", "repeat", "regressed", "accepted"]);
  expect(agent.briefing(1)).toMatch(/Attempt 3 broke[^]*double[^]*Only double is left/);
  expect((await w.pawl("report", "old")).stdout).toContain("negate");
});
