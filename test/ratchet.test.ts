import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  BREAK_NEGATE,
  CALC,
  FIX_ADD,
  FIX_ALL,
  flag,
  QUICK,
  replace,
  runWith,
  testFile,
  write,
} from "./support/scripted.ts";
import { world } from "./support/test-world.ts";

const NODE_TEST = ["--check", "node --test"];

test("a regression does not land, and a repair lands with its work", async () => {
  const w = world(CALC);
  const run = await runWith(w, [`${FIX_ALL}; ${BREAK_NEGATE}`, replace("src/calc.mjs", "+a", "-a")], ...NODE_TEST);
  expect([run.code, run.verdicts, w.git("rev-list", "--count", "main..pawl/r")]).toEqual([
    0,
    ["regressed", "accepted"],
    "1",
  ]);
  expect(run.briefing(2)).toMatch(/Attempt 1 broke what passed before.*\n.*negate/);
  expect(w.git("show", "refs/pawl/r/attempts/1:src/calc.mjs")).toContain("+a");
});

test("after two failed repairs the workspace returns to the branch", async () => {
  const run = await runWith(world(CALC), [`${BREAK_NEGATE}; touch a`, "touch b", "touch c", FIX_ALL], ...NODE_TEST);
  expect([run.verdicts, run.changed()]).toEqual([
    ["regressed", "regressed", "regressed", "accepted"],
    ["src/calc.mjs"],
  ]);
  expect(run.briefing(4)).toContain("two repairs failed");
});

test("failures that progress uncovers are not regressions", async () => {
  const w = world({ ...CALC, "src/calc.mjs": `${CALC["src/calc.mjs"]}}` });
  const failingTest = write("test/new.test.mjs", testFile('test("new", () => assert.equal(calc.double(1), 2));'));
  const run = await runWith(
    w,
    [write("src/calc.mjs", CALC["src/calc.mjs"]), `${FIX_ADD}; ${failingTest}`, FIX_ALL],
    ...NODE_TEST,
  );
  expect(run.verdicts).toEqual(["accepted", "accepted", "accepted"]);
});

test("each step toward a number lands, and a step away does not", async () => {
  const w = world({
    "src/a": "moment",
    "src/b": "moment",
    "pawl.yaml": 'checks: [{ name: imports, run: "git grep -l moment src | wc -l", atMost: 0 }]',
  });
  const run = await runWith(w, ["echo date > src/a", "echo moment > src/c", "rm src/c; echo date > src/b"]);
  expect([run.code, run.verdicts, run.result.checks[0].value]).toEqual([0, ["accepted", "regressed", "accepted"], 0]);
  expect(run.briefing(3)).toContain("it was 1");
});

/** A test that fails on the runs whose number satisfies `when`. */
function flaky(counter: string, when: string) {
  const body = `test("moody", async () => { const fs = await import("node:fs"); fs.appendFileSync(${JSON.stringify(counter)}, ".");
    const run = fs.statSync(${JSON.stringify(counter)}).size; assert.ok(!(${when})); });`;
  return { "test/moody.test.mjs": testFile(body) };
}

test("a flake is not blamed on the attempt, and is named", async () => {
  const w = world(CALC);
  w.commit(flaky(flag(w, "runs").path, "run % 2 === 0"));
  const run = await runWith(w, [FIX_ALL], ...NODE_TEST);
  expect([run.code, run.calls(), run.result.flaky]).toEqual([
    0,
    1,
    [{ check: "node --test", test: "test/moody.test.mjs > moody" }],
  ]);
});

test("a flake does not excuse a real failure beside it", async () => {
  const w = world(CALC);
  w.commit(flaky(flag(w, "runs").path, "run % 2 === 0"));
  const run = await runWith(w, [`${FIX_ALL}; ${BREAK_NEGATE}`], ...NODE_TEST, "--max-iterations", "1");
  expect(run.result.attempts).toMatchObject([{ verdict: "regressed", reason: "Broke negate." }]);
});

test("a failure that only comes and goes is not taken for mended", async () => {
  const w = world();
  w.commit({
    ...CALC,
    "test/calc.test.mjs": testFile('test("ok", () => {});'),
    ...flaky(flag(w, "runs").path, "run % 4 !== 2"),
  });
  const run = await runWith(w, ["touch file-$CALL"], ...NODE_TEST, "--max-iterations", "3");
  expect([run.code, run.result.flaky.length]).toEqual([3, 1]);
});

test("checks run side by side, in `after` order, and one that fails only in company is not the agent's fault", async () => {
  const w = world();
  const [a, b, port] = [flag(w, "a"), flag(w, "b"), flag(w, "port")];
  const greedy = `mkdir ${port.path} && sleep 0.5 && rmdir ${port.path}`;
  const checks = [
    { name: "a", run: `${a.raise}; ${b.await}` },
    { name: "b", run: `${b.raise}; ${a.await}` },
    { name: "use", run: "test -f built && test -f fixed", after: ["build"] },
    { name: "build", run: "sleep 0.2; touch built" },
    { name: "one", run: greedy },
    { name: "two", run: `${greedy} # again` },
  ];
  w.commit({ "pawl.yaml": JSON.stringify({ checks: [...checks.slice(4), ...checks.slice(0, 4)] }) });
  const run = await runWith(w, ["touch fixed"]);
  expect([run.code, run.verdicts]).toEqual([0, ["accepted"]]);
});

test("a tree that was judged is not judged again", async () => {
  const w = world();
  const runs = flag(w, "runs");
  await runWith(
    w,
    ["touch a", "true", "rm a"],
    "--check",
    `echo >> ${runs.path}; ${QUICK[1]}`,
    "--max-iterations",
    "3",
  );
  expect(runs.read()).toBe("\n\n");
});

const TAP = `i=0; for name in $(cat test/names); do i=$((i + 1)); case $(cat src/$name 2>/dev/null) in
  pass) echo "ok $i - $name";; skip) echo "ok $i - $name # SKIP";; crash) exit 0;; *) echo "not ok $i - $name";; esac
done; echo 1..$i`;

test("a briefing holds one failure among 3,000 tests, and 3,000 failures, in under 8 kB", async () => {
  const report = (failing: string) =>
    `node -e 'console.log("1..3000"); for (let i = 1; i <= 3000; i++) console.log((${failing} ? "not " : "") + "ok " + i + " - case " + i.toString(36))' > out.tap`;
  for (const failing of ["i === 2999", "true"]) {
    const w = world({
      "pawl.yaml": JSON.stringify({ checks: [{ name: "tap", run: report(failing), report: "out.tap" }] }),
    });
    const run = await runWith(w, ["true"], "--max-iterations", "1");
    expect(Buffer.byteLength(run.briefing(1))).toBeLessThan(8000);
    expect(run.briefing(1)).toMatch(failing === "true" ? /3,000 failures/ : /Full log: .*\n- case 2bb/);
  }
});

test("no sequence of attempts leaves a regression on the branch", async () => {
  const names = ["a", "b", "c", "d"];
  const edit = fc.oneof(
    {
      weight: 6,
      arbitrary: fc
        .tuple(fc.constantFrom(...names), fc.constantFrom("pass", "pass", "fail", "skip", "crash"))
        .map(([name, to]) => `echo ${to} > src/${name}`),
    },
    { weight: 1, arbitrary: fc.subarray(names).map((some) => `echo ${some.join(" ")} > test/names`) },
    {
      weight: 1,
      arbitrary: fc.constantFrom(
        "echo 'echo 1..0' > tap.sh",
        "git add -A; git commit -qm x",
        "git reset -q --hard main",
      ),
    },
  );
  const attempts = fc.array(fc.array(edit, { minLength: 1, maxLength: 3 }), { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(attempts, async (steps) => {
    const w = world({
      "tap.sh": TAP,
      "test/names": `${names.join(" ")}\n`,
      "src/a": "pass",
      "src/b": "fail",
      "src/c": "fail",
      "src/d": "fail",
    });
    w.commit({ "pawl.yaml": "checks: [{ run: sh tap.sh > out.tap, report: out.tap }]" });
    const run = await runWith(
      w,
      steps.map((edits) => edits.join("; ")),
      "--max-iterations",
      "8",
    );
    let passing = ["a"];
    for (const commit of w.git("rev-list", "--reverse", "main..pawl/r").split("\n").filter(Boolean)) {
      const states = names.map((name) => w.git("show", `${commit}:src/${name}`));
      const now = names.filter((_, index) => states[index] === "pass" && !states.slice(0, index).includes("crash"));
      const proposed = run.result.proposals.flatMap(({ tests }: any) => tests);
      expect(now).toEqual(expect.arrayContaining(passing.filter((name) => !proposed.includes(name))));
      passing = now;
    }
    expect(run.code === 0).toBe(passing.length === names.length && run.result.proposals.length === 0);
  });
  await fc.assert(property, {
    seed: 20270102,
    numRuns: Number(process.env.PAWL_PROPERTY_RUNS ?? 8),
    endOnFailure: true,
  });
}, 3_600_000);

test("a check that flakes once in the proof costs no agent call", async () => {
  const w = world();
  const runs = flag(w, "runs");
  const run = await runWith(
    w,
    ["touch fixed"],
    "--check",
    `echo >> ${runs.path}; test -f fixed && test $(wc -l < ${runs.path}) != 3`,
  );
  expect([run.code, run.calls(), run.result.flaky.length]).toEqual([0, 1, 1]);
});
