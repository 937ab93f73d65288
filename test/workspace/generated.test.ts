import { expect, test } from "vitest";
import { runWith, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

test.each([["--no-sandbox"], ["--in-place"]])("what the checks write stays out of commits (%s)", async (mode) => {
  const w = world({ "out.txt": "old\n" });
  const check = "date > check.log; echo same > made; date > out.txt; test -f fixed";
  const run = await runWith(w, ["echo x > check.log; echo same > made", "touch fixed"], "--check", check, mode);
  expect([run.code, run.changed()]).toEqual([0, ["fixed"]]);
  expect(run.briefing(2)).toContain("made: a check writes it too");
});

test.each([["--no-sandbox"], ["--in-place"]])(
  "a file that a check made and the agent rewrote ships (%s)",
  async (mode) => {
    const w = world();
    const check = "test -f settings.json || echo {} > settings.json; grep -q port settings.json";
    const run = await runWith(w, [write("settings.json", "port")], "--check", check, mode);
    expect([run.code, run.changed()]).toEqual([0, ["settings.json"]]);
  },
);

test("generated code ships when the agent adds it, and until then its check fails", async () => {
  const w = world({ "schema/one": "1", "gen/one": "1" });
  const upToDate = 'cp schema/* gen/ && test -z "$(git status --porcelain gen)"';
  const steps = ["echo 2 > schema/two", "cp schema/* gen/; git add gen"];
  const run = await runWith(w, steps, "--check", upToDate, "--check", "test -f schema/two");
  expect([run.verdicts, run.changed()]).toEqual([
    ["regressed", "accepted"],
    ["gen/two", "schema/two"],
  ]);
});

test("what the set-up wrote ships only when the agent adds it", async () => {
  const w = world({ "pawl.yaml": "setup: touch deps.lock other\nchecks: test -f fixed" });
  const run = await runWith(w, ["touch fixed; git add -A; git add -f deps.lock"]);
  expect(run.changed()).toEqual(["deps.lock", "fixed"]);
});

test("source under an ignore rule answers for no commit, is kept, and ships once it is added", async () => {
  const w = world({ ".gitignore": "lib/", "a.js": "" });
  const steps = [
    `${write("src/lib/one.js", "")}; ${write("a.js", 'require("./src/lib/one.js")')}`,
    "git add -f src/lib; touch fixed",
  ];
  const run = await runWith(w, steps, "--check", "node a.js", "--check", "test -f fixed", "--max-iterations=1");
  expect([run.verdicts, run.changed()]).toEqual([["regressed"], []]);
  await w.pawl("clean");
  expect([(await w.pawl("resume", "--max-iterations=2")).code, run.changed()]).toEqual([
    0,
    ["a.js", "fixed", "src/lib/one.js"],
  ]);
  expect(run.briefing(2)).toContain("src/lib/one.js: git ignores it");
});

test("what a build writes under an ignore rule is not taken for source", async () => {
  const w = world({ ".gitignore": "lib/\ndist/" });
  const step = `${write("dist/a.js", "")}; ${write("lib/a.js", "")}; touch fixed`;
  const run = await runWith(w, [step], "--check", `${write("lib/a.js", "")}; test -f fixed`);
  expect([run.code, run.result.notices]).toEqual([0, []]);
});
