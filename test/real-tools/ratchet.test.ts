// The ratchet over node:test, and over agents that use git themselves.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { CALC, FIX_ALL, flag, runWith, testFile, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const NODE_TEST = ["--check", "node --test"];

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

const TAP = `i=0; for name in $(cat test/names); do i=$((i + 1)); case $(cat src/$name 2>/dev/null) in
  pass) echo "ok $i - $name";; skip) echo "ok $i - $name # SKIP";; crash) exit 0;; *) echo "not ok $i - $name";; esac
done; echo 1..$i`;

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

test("`--unprotect` with red first frees the old tests, names those lost, and does not reach the new ones", async () => {
  const w = world({
    ...CALC,
    "src/calc.mjs": "export const negate = (a) => -a;\n",
    "test/calc.test.mjs": testFile('test("negate", () => assert.equal(calc.negate(2), -2));'),
  });
  const NEW = "test/half.test.mjs";
  const steps = [
    write(NEW, testFile('test("half", () => assert.equal(calc.half(4), 2));')),
    write(NEW, testFile('test("half", () => {});')),
    `git checkout pawl/r -- ${NEW}; rm test/calc.test.mjs; ${write("src/calc.mjs", "export const half = (a) => a / 2;\n")}`,
  ];
  const run = await runWith(
    w,
    steps,
    "Replace negate by half",
    "--check",
    "node --test",
    "--red-first",
    "--unprotect",
    "test/**",
    "--max-iterations",
    "3",
  );
  expect([run.code, run.verdicts], run.stderr).toEqual([0, ["accepted", "regressed", "accepted"]]);
  expect(JSON.stringify(run.result)).toContain("test/calc.test.mjs > negate");
});
