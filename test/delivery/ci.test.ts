import { join } from "node:path";
import { expect, test } from "vitest";
import { remoteOf } from "../support/remote.ts";
import { commandsIn, runner } from "../support/runner.ts";
import { append, CALC, FIX_ADD, flag, NO_NPM, QUICK, scripted, usage, write } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";

test("under GitHub Actions a run leaves groups, annotations, a summary and outputs, and stdout to --json", async () => {
  const w = world(Object.fromEntries(Object.entries(CALC).map(([path, text]) => [`a,b/${path}`, text])));
  const job = runner(w);
  Object.assign(w.env, job.env);
  w.write({ "a,b/pawl.yaml": `${NO_NPM["pawl.yaml"]}limits: { iterations: 1 }\n` });
  const agent = scripted(w, `${FIX_ADD}; ${usage({ costUsd: 0.5 })}`);
  const { json, stderr } = await w.pawl("run", "--name=r", "--json", "--config=a,b/pawl.yaml", ...agent.flags);
  expect(commandsIn(stderr)).toEqual(["group", "endgroup", "group", "endgroup", "error", "error"]);
  expect(stderr).toMatch(/^::group::Checks of attempt 1\n\| Changed: a,b\/src\/calc.mjs\n[^]*double/m);
  expect(stderr).toMatch(/^::error title=.*,file=a%2Cb\/test\/calc.test.mjs,line=\d+::.*double/m);
  expect(job.outputs()).toMatchObject({ outcome: "ceiling", branch: "pawl/r", cost: "0.5", commit: json.commit });
  expect(job.read("GITHUB_STEP_SUMMARY")).toMatch(/^## [^]*Still failing[^]*double/);
});

test("nothing that an agent or a check prints becomes a workflow command, and neither is told of the files", async () => {
  const hostile = "::add-mask::x\n  ::set-output name=outcome::done\r::stop-commands::x\na ##[add-mask]x %0A\n";
  const w = world({ hostile });
  const job = runner(w);
  Object.assign(w.env, job.env);
  const seen = flag(w, "seen");
  const steps = [
    `env >> ${seen.path}; cat hostile; cat hostile >> STATUS.md; ${write("'::add-mask::##[add-mask]'", "")}`,
    append("STATUS.md", "BLOCKED: ::add-mask::x ##[add-mask]x"),
  ];
  const check = `env >> ${seen.path}; cat hostile; false`;
  const { code, stdout, stderr } = await w.pawl("run", "--check", check, ...scripted(w, steps.join("; ")).flags);
  expect([code, stdout, stderr]).toEqual([5, expect.stringContaining("add-mask"), expect.stringContaining("add-mask")]);
  expect(new Set(commandsIn(stdout + stderr))).toEqual(new Set(["group", "endgroup", "error"]));
  expect(stdout + stderr).not.toContain("##[");
  expect(seen.read()).toContain("GITHUB_ACTIONS=true");
  expect(seen.read()).not.toContain(job.env.GITHUB_OUTPUT.replace("GITHUB_OUTPUT", ""));
  expect(job.outputs()).toMatchObject({ outcome: "needs-person", cost: "" });
});

test("the action passes its inputs on as text, and gives git the token", async () => {
  const w = world();
  const remote = remoteOf(w);
  const { cwd } = remote.clone();
  const job = runner(w);
  const answer = flag(w, "answer");
  const agent = scripted(w, `echo url=http://github.localhost | git credential fill > ${answer.path}; touch fixed`);
  const goal = `--help "$(touch ${w.base}/pwned)"`;
  const inputs = { goal, checks: `${QUICK[1]}\n\ntrue\n`, args: agent.flags.join("\n"), deliver: "push" };
  const { code } = await job.run(cwd, inputs, { run_id: "7", token: "dummy-token-0123" });
  expect([code, flag(w, "pwned").isSet(), agent.briefing(1)]).toEqual([0, false, expect.stringContaining(goal)]);
  expect(job.outputs()).toMatchObject({
    outcome: "done",
    pushed: "true",
    commit: remote.git("rev-parse", "pawl/ci-7"),
  });
  expect(remote.events("ci-7")[0].settings.checks).toHaveLength(2);
  expect(answer.read()).toContain("password=dummy-token-0123");
  expect((await job.run(cwd, { deliver: "merge" })).code).toBe(2);
});

test("work that stayed on the runner shows in the outputs", async () => {
  const w = world();
  const remote = remoteOf(w);
  const job = runner(w);
  const agent = scripted(w, `mv ${remote.path} ${remote.path}.away; touch fixed`);
  await job.run(remote.clone().cwd, { checks: QUICK[1], args: agent.flags.join("\n"), deliver: "push" });
  expect(job.outputs()).toMatchObject({ outcome: "done", pushed: "false" });
});

test("the action pushes a fix onto the branch under test, unless that has moved", async () => {
  const w = world();
  const remote = remoteOf(w);
  const [job, { cwd }] = [runner(w), remote.clone()];
  await job.run(cwd, { checks: QUICK[1], args: "--agent-cmd\ntouch fixed", deliver: "branch" }, { run_id: "7" });
  const theirs = remote.git("commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}");
  remote.git("update-ref", "refs/heads/moved", theirs);
  expect([(await job.pushOnto(cwd, job.outputs(), "moved")).code, remote.git("rev-parse", "moved")]).toEqual([
    1,
    theirs,
  ]);
  await job.pushOnto(cwd, job.outputs(), "main");
  expect(remote.git("ls-tree", "--name-only", "main")).toBe("fixed");
});

test.each([
  ["refused", 2],
  ["broken", 1],
])("a start that is %s gives its JSON and its outputs", async (outcome, status) => {
  const w = world();
  const job = runner(w);
  Object.assign(w.env, job.env);
  if (outcome === "broken") w.git("remote", "add", "origin", join(w.base, "missing.git"));
  const { code, json } = await w.pawl("run", "--name=r", "--json", "--push", ...QUICK, "--agent-cmd=true");
  expect([code, json.outcome, job.outputs().outcome]).toEqual([status, outcome, outcome]);
});
