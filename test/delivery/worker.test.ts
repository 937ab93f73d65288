// templates/kubernetes/worker.sh, against local bare remotes.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { flag, scripted, usage } from "../support/scripted.ts";
import { world } from "../support/test-world.ts";
import { CLI, ROOT, until } from "../support/world.ts";

function cluster(limits = "{}") {
  const w = world();
  w.commit({ "pawl.yaml": `checks: test -f fixed\nlimits: ${limits}\n` });
  writeFileSync(join(w.bin, "pawl"), `#!/bin/sh\nexec node "${CLI}" "$@"\n`, { mode: 0o755 });
  const remote = (name: string) => {
    w.git("clone", "-q", "--bare", ".", join(w.base, name));
    return `file://${join(w.base, name)}`;
  };
  const worker = (env: Record<string, string>, ...args: string[]) =>
    w.spawn(["sh", join(ROOT, "templates/kubernetes/worker.sh"), ...args], { env: { RUN_NAME: "sweep", ...env } });
  return { w, remote, worker };
}

test("a worker takes its line of the list, and its branch, and pushes the work", async () => {
  const { w, remote, worker } = cluster();
  const first = remote("first");
  w.git("switch", "-qc", "develop");
  w.commit({ newer: "" });
  w.git("switch", "-q", "main");
  w.write({ list: `# ours\r\n${first}\r\n\r\n${remote("second")} develop\r\n` });
  const env = { REPOSITORIES: join(w.repo, "list"), JOB_COMPLETION_INDEX: "1" };
  const { code, json } = await worker(env, "a goal with spaces", ...scripted(w, "touch fixed").flags).done;
  expect([code, json.outcome]).toEqual([0, "done"]);
  expect(w.git("-C", "../second", "diff", "--name-only", "develop", "pawl/sweep")).toBe("fixed");
  expect(w.git("-C", "../first", "branch", "--list", "pawl/*")).toBe("");

  const past = await worker({ ...env, JOB_COMPLETION_INDEX: "2" }).done;
  expect([past.code, past.stderr]).toEqual([2, expect.stringContaining("no repository with index 2")]);
  expect((await worker({ REPOSITORY: `${first}-gone` }).done).code).toBe(1);
});

test("a second worker exits 2, and after an eviction the next goes on with the spend", async () => {
  const { w, remote, worker } = cluster();
  const [env, busy, spend] = [{ REPOSITORY: remote("one") }, flag(w, "busy"), usage({ costUsd: 1 })];
  const { flags } = scripted(w, `touch half; ${spend}; ${busy.raise}; sleep 600`, `touch fixed; ${spend}`);
  const first = worker(env, ...flags);
  await until(busy.isSet);
  expect(await worker(env, ...flags).done).toMatchObject({ code: 2, stderr: expect.stringContaining("already live") });
  first.child.kill("SIGTERM");
  expect((await first.done).code).toBe(143);
  expect((await worker(env, ...flags).done).json).toMatchObject({ run: "sweep", outcome: "done", costUsd: 2 });
  expect(w.git("-C", "../one", "diff", "--name-only", "main", "pawl/sweep")).toBe("fixed\nhalf");
});

test("retries of a killed worker get the run once its lease is over, and keep its ceiling", async () => {
  const { w, remote, worker } = cluster("{ lease: 3s, iterations: 1 }");
  const [env, agent] = [{ REPOSITORY: remote("one") }, scripted(w, "sleep 600", "touch fixed")];
  const first = worker(env, ...agent.flags);
  const journal = async () =>
    (await w.spawn(["git", "-C", "../one", "show", "refs/pawl/sweep/state:journal.jsonl"]).done).stdout;
  await until(async () => agent.calls() === 1 && (await journal()).includes('"launched"'));
  first.child.kill("SIGKILL");
  const last = await until(() => worker(env, ...agent.flags).done.then((it) => it.code !== 2 && it));
  expect([last.code, agent.calls()]).toEqual([3, 1]);
});
