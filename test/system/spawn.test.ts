import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { learnSecrets, redact, reveal, withoutSecrets } from "../../src/system/secrets.ts";
import { run } from "../../src/system/spawn.ts";
import { world } from "../support/test-world.ts";
import { alive, until } from "../support/world.ts";

test.each([
  ["a background child that holds the pipe", "sleep 600 &"],
  ["a child in its own session", "setsid sleep 600 >/dev/null 2>&1 &"],
  ["a child in its own session with an emptied environment", "setsid env -i /bin/sleep 600 &"],
])("%s does not outlive the command", async (_, line) => {
  const w = world();
  if (line.includes("setsid") && !w.link("setsid")) return;
  const { code, output } = await run({ command: `${line} sleep 0.1; echo $!`, cwd: w.repo, env: w.env });
  expect(code).toBe(0);
  await until(() => !alive(Number(output)));
});

test("a program that ignores signals is killed at its time limit", async () => {
  const w = world();
  const exit = await run({ command: "trap '' TERM INT; sleep 600", cwd: w.repo, env: w.env, timeoutMs: 200 });
  expect(exit).toMatchObject({ code: null, stopped: "timeout" });
});

test("a program that is not there exits 127, and a folder that is not there gives no status", async () => {
  const w = world();
  expect((await run({ command: ["no-such-program"], cwd: w.repo, env: w.env })).code).toBe(127);
  expect((await run({ command: "true", cwd: join(w.repo, "gone"), env: w.env })).code).toBeNull();
});

test("a log keeps both ends of a flood, and lines after a huge one still arrive", async () => {
  const w = world();
  const log = join(w.base, "out.log");
  const seen: string[] = [];
  const command = "echo first; head -c 30000000 /dev/zero | tr '\\0' x; echo; echo last";
  await run({ command, cwd: w.repo, env: w.env, log, onLine: (line) => seen.push(line) });
  const text = readFileSync(log, "utf8");
  expect(seen).toEqual(["first", "last"]);
  expect(text.length).toBeLessThan(2_300_000);
  expect(text).toMatch(/^first\n\[… \d+ bytes left out …\]\nx+\nlast\n$/);
});

test("a secret printed in two pieces is masked", async () => {
  const w = world();
  learnSecrets({ DEPLOY_TOKEN: "s3cr3t-value-42" });
  const { output } = await run({ command: "printf s3cr3t-; sleep 0.1; echo value-42", cwd: w.repo, env: w.env });
  expect(output).toBe("[secret DEPLOY_TOKEN]\n");
  expect(reveal({ run: redact("x s3cr3t-value-42") })).toEqual({ run: "x s3cr3t-value-42" });
});

test("a colour code does not hide a secret, and a key that reads as words is not one", () => {
  learnSecrets({ MYSQL_PWD: "pw-9f8e7d6c", SORT_KEY: "created_at", API_KEY: "correct-horse" });
  expect(redact("\u001B[31mpw-\u001B[0m9f8e7d6c created_at correct-horse")).toBe(
    "[secret MYSQL_PWD] created_at [secret API_KEY]",
  );
  expect(withoutSecrets({ PWD: "/a", DB_PW: "x", API_KEYS: "x", AUTHORIZATION: "x", CI_JOB_JWT: "x" }, [])).toEqual({
    PWD: "/a",
  });
});

test("secrets leave an environment unless passed on", () => {
  const kept = {
    PATH: "/bin",
    MAX_TOKENS: "5",
    GIT_AUTHOR_NAME: "a",
    LOCAL: "postgres://u:pw@localhost/db",
    A_KEY: "k",
  };
  const env = { ...kept, GITHUB_TOKEN: "t", DB_PASSWORD: "p", REMOTE: "postgres://u:pw@db.example/db" };
  expect(withoutSecrets(env, ["A_KEY"])).toEqual(kept);
});
