import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { remoteOf } from "../support/remote.ts";
import { flag, QUICK, scripted, usage } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { alive, until } from "../support/world.ts";

const SPEND = usage({ costUsd: 1, inputTokens: 10 });
const RUN = ["run", "--name", "r", "--json", ...QUICK];
const PUSH = [...RUN, "--push"];
const RESUME = ["resume", "r", "--push", "--json"];
const lease = (term: string) => ({ "pawl.yaml": `limits: { lease: ${term} }\n` });

/** Makes a machine's date wrong, and leaves its timers alone. */
const skewed = (ms: number) => ({
  NODE_OPTIONS: `--import=data:text/javascript,globalThis.now=Date.now;Date.now=()=>now()+${ms}`,
});

test("a fresh shallow clone goes on with the spend and history, and so does the first machine after it", async () => {
  const w = world();
  const remote = remoteOf(w);
  const agent = scripted(w, `${SPEND}; touch a`, `${SPEND}; touch b`, `${SPEND}; touch fixed`);
  const first = await w.pawl(...PUSH, ...agent.flags, "--max-iterations=1");
  expect([first.code, remote.git("rev-parse", "pawl/r")]).toEqual([3, first.json.commit]);
  w.commit({ later: "" });
  w.git("push", "-q", "origin", "main");

  const again = await remote.clone().pawl(...PUSH, ...agent.flags, "--max-iterations=1");
  expect([again.code, agent.calls()]).toEqual([3, 1]);
  const second = await remote.clone().pawl(...RESUME, "--max-iterations=2");
  expect(second.json).toMatchObject({ outcome: "ceiling", iterations: 2, costUsd: 2 });
  const third = await w.pawl(...RESUME, "--max-iterations=3");
  expect(third.json).toMatchObject({ outcome: "done", iterations: 3, costUsd: 3, notices: [] });
  expect(remote.git("ls-tree", "--name-only", "pawl/r")).toBe("a\nb\nfixed");
  expect(remote.refs()).toEqual(expect.arrayContaining([1, 2, 3].map((n) => `refs/pawl/r/attempts/${n}`)));

  expect((await w.pawl(...RESUME, "--from=1", "--max-iterations=4")).code).toBe(0);
  expect(remote.git("ls-tree", "--name-only", "pawl/r")).toBe("a\nfixed");
});

test("the remote is left alone unless asked, and by a run that has nothing to do", async () => {
  const w = world();
  const remote = remoteOf(w);
  const agent = scripted(w, "touch fixed");
  const trace = flag(w, "trace");
  w.env.GIT_TRACE = trace.path;
  expect((await w.pawl(...RUN, ...agent.flags)).code).toBe(0);
  expect(trace.read()).toContain("git update-ref");
  expect(trace.read()).not.toMatch(/git (ls-remote|fetch|push)/);
  const green = await w.pawl("run", "--check=true", "--push", "--json", ...agent.flags);
  expect([green.json.outcome, remote.refs()]).toEqual(["already-green", ["refs/heads/main"]]);
});

test("what would make the push fail is found before an agent starts", async () => {
  const w = world();
  const agent = scripted(w, "touch fixed");
  const push = (...args: string[]) => w.pawl(...args, ...QUICK, "--push", ...agent.flags);
  const failure = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });
  expect(await push("run")).toMatchObject(failure(2, "git remote add origin"));
  const remote = remoteOf(w);
  expect(await push("run", "--name=p", "--pr")).toMatchObject(failure(2, "--pr needs gh"));

  const theirs = remote.git("commit-tree", "-p", "main", "-m", "Theirs", "main^{tree}");
  remote.git("update-ref", "refs/heads/pawl/r", theirs);
  expect(await push("run", "--name=r")).toMatchObject(failure(2, "is no run's"));

  writeFileSync(join(remote.path, "hooks/pre-receive"), "#!/bin/sh\necho read only; exit 1", { mode: 0o755 });
  expect(await push("run", "--name=q")).toMatchObject({ code: 1, stdout: expect.stringContaining("read only") });
  rmSync(remote.path, { recursive: true });
  expect(await push("run", "--name=s")).toMatchObject(failure(1, "git ls-remote origin failed"));
  expect(agent.calls()).toBe(0);
});

test("runs with no name, from different machines, do not meet on the remote", async () => {
  const w = world();
  const remote = remoteOf(w);
  const args = ["run", "go", "--push", ...QUICK, "--agent-cmd", "touch fixed"];
  for (const machine of [remote.clone(), remote.clone()]) expect((await machine.pawl(...args)).code).toBe(0);
  expect(remote.refs().filter((ref) => ref.startsWith("refs/heads/pawl/go-"))).toHaveLength(2);
});

test.each(["new", "resumed"])("of two machines that race for a %s run, one works and one exits 2", async (kind) => {
  const w = world();
  const remote = remoteOf(w);
  const go = flag(w, "go");
  const earlier = kind === "new" ? [] : ["touch a"];
  const agent = scripted(w, ...earlier, `${go.await}; touch fixed`);
  if (kind === "resumed") await w.pawl(...PUSH, ...agent.flags, "--max-iterations=1");
  // Neither push is let through until both machines have found the run free.
  const hook = `#!/bin/sh\ntouch ${w.base}/at-$$; until [ $(ls ${w.base}/at-* | wc -l) -gt 1 ]; do sleep 0.05; done`;
  writeFileSync(join(remote.path, "hooks/pre-receive"), hook, { mode: 0o755 });
  const machines = [remote.clone(), remote.clone()];
  const runs = machines.map((it) => it.pawl(...PUSH, ...agent.flags, "--max-iterations=2"));
  const lost = await Promise.race(runs.map((run, index) => run.then(() => index)));
  expect(await runs[lost]).toMatchObject({ code: 2, stderr: expect.stringContaining("live on another machine") });
  if (kind === "resumed")
    expect(readFileSync(join(machines[lost].cwd, ".git/pawl/runs/r/journal.jsonl"), "utf8")).not.toContain("resumed");
  go.set();
  const { json } = await runs[1 - lost];
  expect([json.outcome, agent.calls()]).toEqual(["done", earlier.length + 1]);
  expect(remote.events().filter(({ outcome }) => outcome === "broken")).toEqual([]);
  expect((await machines[lost].pawl(...RESUME)).json).toMatchObject({ commit: json.commit, attempts: json.attempts });
});

test("a killed worker's launch and spend count on the machine that takes over", async () => {
  const w = world(lease("4s"));
  const remote = remoteOf(w);
  const seen = flag(w, "seen");
  const look = `git -C ${remote.path} show refs/pawl/r/state:journal.jsonl > ${seen.path}`;
  const agent = scripted(w, `${look}; ${SPEND}; sleep 600`, `${SPEND}; touch fixed`);
  const worker = remote.clone().start(...PUSH, ...agent.flags, "--max-cost=1.5");
  await until(() => remote.events().some(({ type }) => type === "usage"));
  expect(seen.read()).toContain('"launched"');
  // Time passes with no event, and only the lease's renewals record it.
  const elapsed = () => Number(/elapsed=(\d+)/.exec(remote.git("log", "--format=%B", "refs/pawl/r/state"))?.[1]);
  const worked = remote.events().at(-1).ms + 1500;
  await until(() => elapsed() > worked);
  worker.child.kill("SIGKILL");
  await worker.done;
  // The kill may have caught the remote's half of a push, which runs on this machine too.
  rmSync(join(remote.path, "refs/pawl/r/state.lock"), { force: true });

  const next = remote.clone();
  const resumed = await until(async () => {
    const finished = await next.pawl(...RESUME, "--max-cost=1");
    return finished.code !== 2 && finished;
  });
  expect(resumed).toMatchObject({ code: 3, stderr: expect.stringContaining("Watching it") });
  expect([(resumed as any).json.costUsd, agent.calls()]).toEqual([1, 1]);
  expect(remote.events().find(({ type }) => type === "returned").ms).toBeGreaterThan(worked);
  expect((await next.pawl(...RESUME, "--max-cost=5")).json).toMatchObject({ outcome: "done", costUsd: 2 });
});

test("a checkout resumes after its own crash at once, while others must wait", async () => {
  const w = world();
  const remote = remoteOf(w);
  const working = flag(w, "working");
  const agent = scripted(w, `touch half; ${working.raise}; sleep 600`, "touch fixed");
  const worker = w.start(...PUSH, ...agent.flags);
  await until(working.isSet);
  worker.child.kill("SIGKILL");
  await worker.done;
  const other = await remote.clone().pawl(...RESUME);
  expect([other.code, other.stderr]).toEqual([2, expect.stringMatching(/try again in [45]m/)]);
  expect((await w.pawl("resume", "r")).code).toBe(0);
  expect(remote.git("ls-tree", "--name-only", "pawl/r")).toBe("fixed\nhalf");
});

test("a wrong clock does not take a run from a machine that is at work", async () => {
  const w = world(lease("20s"));
  const remote = remoteOf(w);
  const go = flag(w, "go");
  const agent = scripted(w, `${go.await}; touch fixed`);
  const worker = w.start(...PUSH, ...agent.flags);
  await until(agent.calls);
  const others = [3_600_000, -3_600_000].map((ms) => {
    const other = remote.clone();
    Object.assign(other.env, skewed(ms));
    return other.pawl(...RESUME);
  });
  expect((await Promise.all(others)).map(({ code }) => code)).toEqual([2, 2]);
  go.set();
  expect([(await worker.done).code, agent.calls()]).toEqual([0, 1]);
});

test("a machine that wakes to find its run taken stops, overwrites nothing and keeps its own work", async () => {
  const w = world(lease("3s"));
  const remote = remoteOf(w);
  const pid = flag(w, "pid");
  const agent = scripted(w, `touch mine; echo $$ > ${pid.path}; sleep 600`, "touch fixed");
  const sleeper = w.start(...PUSH, ...agent.flags);
  await until(pid.read);
  sleeper.child.kill("SIGSTOP");
  const other = remote.clone();
  await until(async () => (await other.pawl(...RESUME)).code === 0);
  const before = remote.git("for-each-ref");
  sleeper.child.kill("SIGCONT");
  const { code, json } = await sleeper.done;
  expect([code, json.notices.join(), alive(Number(pid.read()))]).toEqual([
    1,
    expect.stringMatching(/taken over/),
    false,
  ]);
  expect(remote.git("for-each-ref")).toBe(before);

  expect((await w.pawl(...RESUME)).json).toMatchObject({ outcome: "done", commit: remote.git("rev-parse", "pawl/r") });
  const kept = w.git("for-each-ref", "--format=%(refname)", "refs/pawl/r/diverged-*/attempts/1");
  expect(w.git("ls-tree", "--name-only", kept)).toContain("mine");
  expect(readdirSync(join(w.repo, ".git/pawl/runs/r")).join()).toContain("journal.jsonl.diverged");
});

test("when the remote goes away the run finishes, says so, and is pushed later", async () => {
  const w = world();
  const remote = remoteOf(w);
  const agent = scripted(w, `mv ${remote.path} ${remote.path}.away; touch a`, "touch fixed");
  const { code, json } = await w.pawl(...PUSH, ...agent.flags);
  expect([code, json.notices.join()]).toEqual([1, expect.stringMatching(/not pushed.*pawl resume r --push/)]);
  renameSync(`${remote.path}.away`, remote.path);
  expect((await w.pawl(...RESUME)).json).toMatchObject({ outcome: "done", notices: [] });
  expect([remote.git("rev-parse", "pawl/r"), agent.calls()]).toEqual([json.commit, 2]);
});

test("work stops when a remote that hangs has let the lease run out", async () => {
  const w = world(lease("3s"));
  const remote = remoteOf(w);
  const [hang, hung] = [flag(w, "hang"), flag(w, "hung")];
  const hook = `#!/bin/sh\nif rm ${hang.path} 2>/dev/null; then echo $$ > ${hung.path}; sleep 600; fi`;
  writeFileSync(join(remote.path, "hooks/pre-receive"), hook, { mode: 0o755 });
  const agent = scripted(w, `touch half; ${hang.raise}; sleep 600`);
  const { code, json } = await w.pawl(...PUSH, ...agent.flags);
  expect([code, json.reason]).toEqual([1, expect.stringContaining("Nothing reached origin for 3s")]);
  expect(alive(Number(hung.read()))).toBe(false);
  expect(remote.git("ls-tree", "--name-only", "refs/pawl/r/attempts/1")).toContain("half");
});

test("SIGTERM ends a run whose first push hangs", async () => {
  const w = world();
  const remote = remoteOf(w);
  const hung = flag(w, "hung");
  const hook = `#!/bin/sh\nif mkdir ${hung.path} 2>/dev/null; then sleep 600; fi`;
  writeFileSync(join(remote.path, "hooks/pre-receive"), hook, { mode: 0o755 });
  const agent = scripted(w, "touch fixed");
  const worker = w.start(...PUSH, ...agent.flags);
  await until(hung.isSet);
  worker.child.kill("SIGTERM");
  expect([(await worker.done).code, agent.calls()]).toEqual([143, 0]);
});

test("someone else's commits on the remote branch are taken in between runs, and never overwritten", async () => {
  const w = world();
  const remote = remoteOf(w);
  const go = flag(w, "go");
  const agent = scripted(w, "touch a", `${go.await}; touch fixed`);
  const contribute = (file: string) => {
    const person = remote.clone("pawl/r");
    writeFileSync(join(person.cwd, file), "");
    person.git("add", file);
    person.git("commit", "-m", file);
    person.git("push", "-q", "origin", "HEAD:refs/heads/pawl/r");
    return person.git("rev-parse", "HEAD");
  };
  await w.pawl(...PUSH, ...agent.flags, "--max-iterations=1");
  contribute("before");
  const resumed = w.start(...RESUME, "--max-iterations=5");
  await until(() => agent.calls() === 2);
  const during = contribute("during");
  go.set();
  const { json } = await resumed.done;
  expect([json.outcome, json.notices.join()]).toEqual(["done", expect.stringContaining("someone else's commits")]);
  expect([remote.git("rev-parse", "pawl/r"), remote.events().at(-1).type]).toEqual([during, "ended"]);
  expect((await remote.clone().pawl(...RESUME)).json.commit).toBe(json.commit);
  expect(remote.git("rev-parse", "pawl/r")).toBe(during);

  w.git("checkout", "-q", "pawl/r");
  w.git("pull", "-q", "--no-rebase", "--no-edit", "origin", "pawl/r");
  w.git("checkout", "-q", "main");
  expect((await w.pawl(...RESUME)).code).toBe(0);
  expect(remote.git("ls-tree", "--name-only", "pawl/r")).toBe("a\nbefore\nduring\nfixed");
  expect(w.git("for-each-ref")).not.toContain("diverged");
});

test("--in-place survives a crash in a shallow, detached clone, and catches up with another machine", async () => {
  const w = world({ kept: "" });
  w.commit({ more: "" });
  const remote = remoteOf(w);
  const working = flag(w, "working");
  const agent = scripted(w, `touch half; ${working.raise}; sleep 600`, "touch a", "touch b", "touch fixed");
  const ci = remote.clone();
  const args = [...PUSH, "--in-place", ...agent.flags];
  writeFileSync(join(ci.cwd, "kept"), "unsaved");
  expect(await ci.pawl(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining("at risk: kept") });
  ci.git("checkout", "kept");

  const worker = ci.start(...args);
  await until(working.isSet);
  worker.child.kill("SIGKILL");
  await worker.done;
  expect((await ci.pawl(...args, "--max-iterations=2")).code).toBe(3);
  expect(ci.git("status", "--short", "--branch")).toBe("## pawl/r");
  expect((await remote.clone().pawl(...args, "--max-iterations=3")).code).toBe(3);
  expect((await ci.pawl(...args, "--max-iterations=4")).json).toMatchObject({ outcome: "done", iterations: 4 });
  expect((await ci.pawl(...RESUME)).code).toBe(0);
  expect([ci.git("status", "--short", "--branch"), agent.cwd(4)]).toEqual(["## pawl/r", ci.cwd]);
  expect(remote.git("ls-tree", "--name-only", "pawl/r")).toBe("a\nb\nfixed\nhalf\nkept\nmore");
});
