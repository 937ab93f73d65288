import { expect, test } from "vitest";
import { runWith, scripted } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

const CHECK = ["--check", "grep -q 2 vendor/version"];

function withSubmodule() {
  const w = world();
  w.git("-c", "protocol.file.allow=always", "submodule", "add", world({ version: "1\n" }).repo, "vendor");
  w.commit();
  return w;
}

test.each([["--no-sandbox"], ["--in-place"]])(
  "an edit in a submodule is kept, passes no check, and stops the run (%s)",
  async (mode) => {
    const w = withSubmodule();
    const run = await runWith(w, ["echo 2 > vendor/version; touch vendor/new"], ...CHECK, mode);
    expect([run.result.outcome, run.calls(), run.result.checks[0].status]).toEqual(["needs-person", 1, "failed"]);
    expect(run.result.reason).toContain("inside a submodule");
    expect([w.read(".git/pawl-held/r/1/vendor/version"), w.exists(".git/pawl-held/r/1/vendor/new")]).toEqual([
      "2\n",
      true,
    ]);
    expect(w.git("status", "--porcelain")).toBe("");
  },
);

test("a submodule that the checks miss is named, if the user has not checked it out", async () => {
  const w = withSubmodule();
  const advice = async () =>
    /The checks miss .*/.exec((await w.pawl("check", "--check", "cat vendor/absent")).stderr)?.[0];
  expect(await advice()).toBeUndefined();
  w.git("submodule", "deinit", "vendor");
  expect(await advice()).toBe(
    "The checks miss vendor, which you have not checked out. Run `git submodule update --init`.",
  );
});

test("what a check writes in a submodule is not the agent's edit", async () => {
  const run = await runWith(
    withSubmodule(),
    ["touch fixed"],
    "--check",
    "date | tee vendor/built > vendor/version; test -f fixed",
  );
  expect(run.code).toBe(0);
});

test("a run starts with the submodule's commit that the checkout has", async () => {
  const w = withSubmodule();
  w.write({ "vendor/version": "2\n" });
  w.git("-C", "vendor", "commit", "-qam", "Two");
  expect((await runWith(w, [""], ...CHECK)).result.outcome).toBe("already-green");
});

test("uncommitted changes in a submodule are refused", async () => {
  const w = withSubmodule();
  w.write({ "vendor/version": "2\n" });
  const { code, stderr } = await w.pawl("run", ...CHECK, ...scripted(w, "").flags);
  expect([code, stderr]).toEqual([2, expect.stringContaining("submodule vendor has uncommitted changes")]);
});
