import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { landed, LANES, MAKE, meet, met, planOf, statuses } from "../support/lane-scripts.ts";
import { flag, runWith, scripted, usage } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { until, type World } from "../support/world.ts";

test("tasks are worked at once, never more than there are lanes, and land in one line", async () => {
  const w = world({ "plan.md": planOf("T1", "T2", "T3", "T4", "T5") });
  const busy = `${w.base}/busy`;
  const step = `mkdir -p ${busy}; touch ${busy}/$CALL; ls ${busy} | wc -l >> ${w.base}/counts; ${meet(w, 3)}; ${MAKE}; rm ${busy}/$CALL`;
  const run = await runWith(w, [step], ...LANES(3));
  expect([run.code, run.calls(), run.changed()]).toEqual([0, 5, ["T1", "T2", "T3", "T4", "T5", "plan.md"]]);
  expect(Math.max(...flag(w, "counts").read().trim().split("\n").map(Number))).toBe(3);
  expect(new Set([1, 2, 3].map(run.cwd)).size).toBe(3);
  expect(w.git("rev-list", "--merges", "pawl/r")).toBe("");
  expect(run.onBranch("plan.md")).not.toContain("[ ]");
  expect(run.briefing(1)).toMatch(/Other agents work on other tasks[^]*task T\d/);
  expect(run.stderr).toMatch(/Lane 3 +attempt \d starts on T3/);
  expect((await w.pawl("report")).stdout).toMatch(/T3 .*\d \(lane 3\)/);
  await w.pawl("report", "--html", "report.html");
  expect(w.read("report.html").match(/class="lane"/g)).toHaveLength(3);
});

test("a task starts from the work of the one that it depends on", async () => {
  const w = world({ "plan.md": planOf("T1", "T2", "T3").replace("T2 Make it", "T2 Make it (depends on T1)") });
  const run = await runWith(w, [`case $PAWL_TASK in T2) cp T1 T2;; *) ${meet(w, 2)}; ${MAKE};; esac`], ...LANES(3));
  expect([run.code, run.calls()]).toEqual([0, 3]);
});

test("tasks with no check are proved by their own work, and not by another lane's", async () => {
  const w = world({ "plan.md": "- [ ] T1 Make it\n- [ ] T2 Make it\n" });
  const claim = "printf 'CHECK: test -f T1\\nDONE\\n' >> STATUS.md";
  const step = `test $PAWL_ROLE = examine || { ${meet(w, 2)}; test $PAWL_TASK = T1 || ${landed(w, "T1")}; ${MAKE}; ${claim}; }`;
  const run = await runWith(w, [step], ...LANES(2));
  expect([run.code, statuses(run.result)]).toEqual([5, { T1: "done", T2: "unproved" }]);
});

describe("work that does not fit the branch goes back to a worker", () => {
  const both = (w: World, first: string, second: string) =>
    `${meet(w, 2)}; ${MAKE}; if [ $PAWL_TASK = T1 ]; then ${first}; else ${landed(w, "T1")}; ${second}; fi`;

  test("a conflict, until its markers are gone", async () => {
    const w = world({ "plan.md": planOf("T1", "T2"), list: "a\n" });
    const edit = both(w, "echo one >> list", "echo two >> list");
    const run = await runWith(w, [edit, edit, "touch other", "sed -i '/^[<=>]/d' list"], ...LANES(2));
    expect([run.code, run.verdicts.toSorted(), run.onBranch("list")]).toEqual([
      0,
      ["accepted", "accepted", "regressed", "regressed"],
      "a\none\ntwo",
    ]);
    expect(run.briefing(3)).toMatch(/conflict with theirs in:\n- list/);
    expect(w.git("log", "--format=%h", "-G<<<<<<<", "pawl/r")).toBe("");
  });

  test("a file that one deleted and the other changed, which has no markers", async () => {
    const w = world({ "plan.md": planOf("T1", "T2"), list: "a\n" });
    const edit = both(w, "rm list", "echo two >> list");
    const run = await runWith(w, [edit, edit, "true"], ...LANES(2));
    expect([run.code, run.calls(), run.onBranch("list")]).toEqual([0, 3, "a\ntwo"]);
  });

  test("two changes that pass apart and fail together", async () => {
    const w = world({ "plan.md": planOf("T1", "T2") });
    const edit = both(w, "touch a", "touch b");
    const run = await runWith(w, [edit, edit, "rm b"], ...LANES(2), "--check", "! { test -f a && test -f b; }");
    expect([run.code, run.changed()]).toEqual([0, ["T1", "T2", "a", "plan.md"]]);
    expect(run.briefing(3)).toContain("broke what passed before");
  });

  test("but not a box that its agent ticked", async () => {
    const w = world({ "plan.md": "- [ ] T1 A (check: `test -f T1`)\n- [ ] T2 B (check: `test -f T2`)\n" });
    const tick = 'sed -i "s/\\[ \\] $PAWL_TASK/[x] $PAWL_TASK/" plan.md';
    const run = await runWith(w, [both(w, tick, tick)], ...LANES(2));
    expect([run.code, run.calls()]).toEqual([0, 2]);
  });
});

test("the other lanes go on while a worker mends", async () => {
  const w = world({ "plan.md": planOf("T1", "T2", "T3", "T4") });
  const fourth = flag(w, "fourth");
  const first = `mkdir ${w.base}/tried 2>/dev/null && touch half || { ${fourth.await}; ${MAKE}; }`;
  const others = `until [ -d ${w.base}/tried ] && git -C "${w.repo}" cat-file -e pawl/r:half 2>/dev/null; do sleep 0.05; done`;
  const step = `case $PAWL_TASK in T1) ${first};; T4) ${fourth.raise}; ${MAKE};; *) ${others}; ${MAKE};; esac`;
  const run = await runWith(w, [step], ...LANES(2));
  expect([run.code, run.calls()]).toEqual([0, 5]);
});

test("a task whose check passes already costs no agent, and one that is stuck holds up no other", async () => {
  const w = world({ "plan.md": planOf("T1", "T2", "T3"), T1: "" });
  const run = await runWith(w, [`test $PAWL_TASK = T2 || ${MAKE}`], ...LANES(3));
  expect([run.code, statuses(run.result)]).toEqual([4, { T1: "done", T2: "set-aside", T3: "done" }]);
  expect(run.stderr).not.toContain("starts on T1");
});

test("the ceiling on iterations is for all lanes, and what was paid for lands", async () => {
  const w = world({ "plan.md": planOf("T1", "T2", "T3", "T4") });
  const step = `${meet(w, 3)}; case $PAWL_TASK in T1) touch half;; *) ${landed(w, "half")}; ${MAKE};; esac`;
  const run = await runWith(w, [step], ...LANES(3), "--max-iterations", "3");
  expect([run.code, run.calls(), statuses(run.result)]).toEqual([3, 3, { T2: "done", T3: "done" }]);
  const resumed = await w.pawl("resume", "--json", "--max-iterations", "9", ...scripted(w, MAKE).flags);
  expect([resumed.code, Object.values(statuses(resumed.json))]).toEqual([0, ["done", "done", "done", "done"]]);
});

test("the ceiling on cost stops every lane", async () => {
  const w = world({ "plan.md": planOf("T1", "T2", "T3") });
  const step = `${MAKE}; ${meet(w, 2)}; ${usage({ costUsd: 0.6 })}; sleep 600`;
  const run = await runWith(w, [step], ...LANES(2), "--max-cost", "1");
  expect([run.code, run.calls(), run.result.costUsd, run.changed()]).toEqual([3, 2, 1.2, ["T1", "T2", "plan.md"]]);
});

test.each(["SIGKILL", "SIGTERM"] as const)("after %s, a resume takes what each lane had written", async (signal) => {
  const w = world({ "plan.md": planOf("T1", "T2", "T3") });
  const agent = scripted(w, `test $PAWL_TASK = T3 || echo first > $PAWL_TASK; ${meet(w, 3)}; sleep 600`);
  const started = w.start("run", "--name", "r", ...agent.flags, ...LANES(3));
  await until(() => met(w) === 3);
  started.child.kill(signal);
  await started.done;
  expect((await w.pawl("rm", "r")).code).toBe(2);
  const next = scripted(w, "echo second > $PAWL_TASK");
  expect([(await w.pawl("resume", "--lanes", "1", ...next.flags)).code, next.calls()]).toEqual([0, 1]);
  expect(["T1", "T2", "T3"].map((id) => w.git("show", `pawl/r:${id}`))).toEqual(["first", "first", "second"]);
});

test("a first Ctrl-C lets the lanes finish and land, and starts no more", async () => {
  const w = world({ "plan.md": planOf("T1", "T2", "T3") });
  const go = flag(w, "go");
  const agent = scripted(w, `${meet(w, 2)}; ${go.await}; ${MAKE}`);
  const started = w.start("run", "--name", "r", "--json", ...agent.flags, ...LANES(2));
  await until(() => met(w) === 2);
  const before = started.seen.stderr;
  started.child.kill("SIGINT");
  await until(() => started.seen.stderr !== before);
  go.set();
  const { code, json } = await started.done;
  expect([code, agent.calls(), statuses(json)]).toEqual([130, 2, { T1: "done", T2: "done" }]);
});

test("the checks of two lanes take turns", async () => {
  const w = world({}, { commit: false });
  const port = join(w.base, "port");
  mkdirSync(port);
  const look = `me=$(pwd | tr -dc a-z0-9); touch ${port}/$me.$$; sleep 0.1; ls ${port} | grep -v $me && touch ${w.base}/clash`;
  const check = (id: string) => `${look}; rm ${port}/$me.$$; test -f ${id}`;
  w.commit({
    "plan.md": ["T1", "T2", "T3"].map((id) => `- [ ] ${id} Make it\n  - check: \`${check(id)}\`\n`).join(""),
  });
  const run = await runWith(w, [MAKE], ...LANES(3));
  expect([run.calls(), flag(w, "clash").isSet()]).toEqual([3, false]);
});

test("a check whose port an agent holds waits for that agent", async () => {
  const w = world({ "plan.md": planOf("T1", "T2") });
  const [port, clash] = [flag(w, "port"), flag(w, "clash")];
  const check = `if [ -e ${port.path} ]; then ${clash.raise}; echo EADDRINUSE; exit 1; fi`;
  const holder = `${port.raise}; ${meet(w, 2)}; ${clash.await}; sleep 0.5; rm ${port.path}`;
  const run = await runWith(
    w,
    [`case $PAWL_TASK in T1) ${meet(w, 2)};; *) ${holder};; esac; ${MAKE}`],
    ...LANES(2),
    "--check",
    check,
  );
  expect([run.code, run.verdicts]).toEqual([0, ["accepted", "accepted"]]);
});

test("a file that is held back in one lane keeps the run from being done", async () => {
  const w = world({ "plan.md": planOf("T1", "T2") });
  writeFileSync(join(w.base, "key"), `-----BEGIN PRIVATE KEY-----\n${"QUJD".repeat(20)}\n-----END PRIVATE KEY-----\n`);
  const step = `${meet(w, 2)}; ${MAKE}; if [ $PAWL_TASK = T1 ]; then cp ${w.base}/key id_rsa; else ${landed(w, "T1")}; fi`;
  const run = await runWith(w, [step], ...LANES(2));
  expect([run.code, run.result.reason]).toEqual([5, expect.stringContaining("id_rsa")]);
});

test("one lane's attempt can be taken back, and so can the whole run", async () => {
  const w = world({ "plan.md": planOf("T1", "T2") });
  const step = `${meet(w, 2)}; test $CALL = 2 || until git -C "${w.repo}" ls-tree pawl/r | grep -q T; do sleep 0.05; done; echo old > $PAWL_TASK`;
  const run = await runWith(w, [step], ...LANES(2));
  const again = scripted(w, "echo new > $PAWL_TASK");
  expect([(await w.pawl("resume", "r", "--drop", "1", ...again.flags)).code, again.calls()]).toEqual([0, 1]);
  expect(["T1", "T2"].map(run.onBranch).toSorted()).toEqual(["new", "old"]);
  expect((await w.pawl("resume", "r", "--from", "0", ...again.flags)).code).toBe(0);
  expect(["T1", "T2"].map(run.onBranch)).toEqual(["new", "new"]);
});

test.each([
  [["--check", "false", "--lanes", "2"], "needs a list"],
  [[...LANES(2), "--parallel", "2"], "Choose one"],
  [[...LANES(2), "--in-place"], "one workspace"],
  [LANES(17), "At most 16"],
])("%j is refused", async (flags, why) => {
  const { code, stderr } = await world({ "plan.md": planOf("T1") }).pawl("run", "--agent-cmd", "true", ...flags);
  expect([code, stderr]).toEqual([2, expect.stringContaining(why)]);
});
