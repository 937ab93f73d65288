// The built-in agent beside the real Claude Code: one task, the same ten scripted steps, each with its own tools.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { type Reply, startModelServer } from "../test/support/model-server.ts";
import { CLI, createWorld, ROOT } from "../test/support/world.ts";

const GOAL = "The tests fail. Find the cause and mend it.";
const MODEL = "claude-sonnet-4-6";

const filler = (name: string) =>
  Array.from({ length: 15 }, (_, n) => `export function ${name}${n}(value) {\n  return value + ${n};\n}\n`).join("\n");
const PROJECT = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "src/add.js": `${filler("plus")}\nexport const add = (a, b) => a - b;\n`,
  "src/double.js": `${filler("more")}\nexport const double = (a) => a * 3;\n`,
  "test/calc.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { add } from "../src/add.js";
import { double } from "../src/double.js";
test("add", () => assert.equal(add(2, 3), 5));
test("double", () => assert.equal(double(2), 4));\n`,
};

function steps(claude: boolean, root: string): Reply[] {
  const bash = (command: string) => ({ name: claude ? "Bash" : "bash", input: { command } });
  const read = (path: string) =>
    claude ? { name: "Read", input: { file_path: join(root, path) } } : { name: "read", input: { path } };
  const edit = (path: string, from: string, to: string) =>
    claude
      ? { name: "Edit", input: { file_path: join(root, path), old_string: from, new_string: to } }
      : { name: "edit", input: { path, old: from, new: to } };
  const calls = [
    bash("git ls-files"),
    bash("npm test"),
    read("test/calc.test.js"),
    bash("grep -rn 'export const' src"),
    read("src/add.js"),
    edit("src/add.js", "a - b", "a + b"),
    read("src/double.js"),
    edit("src/double.js", "a * 3", "a * 2"),
    bash("git diff"),
    bash("npm test"),
  ];
  return calls.map((call) => ({ calls: [call] }));
}

async function bytesSent(program: string[]) {
  const w = createWorld(PROJECT);
  const claude = program[0] !== process.execPath;
  const server = await startModelServer(steps(claude, w.repo));
  try {
    const env = {
      ANTHROPIC_BASE_URL: server.url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
    };
    const { stdout, stderr } = await w.spawn(program, { env }).done;
    if (!server.requests.at(-1)?.results[0]?.text.includes("pass 2"))
      throw new Error(`The task was not done:\n${stdout}${stderr}`);
    return server.requests.reduce((sum, { bytes }) => sum + bytes, 0);
  } finally {
    server.close();
    w.remove();
  }
}

export async function requestBytes() {
  const bin = execFileSync(join(ROOT, ".ci/install-agents"), { encoding: "utf8" }).trim();
  const claude = [
    join(bin, "claude"),
    "-p",
    GOAL,
    "--model",
    MODEL,
    "--permission-mode",
    "acceptEdits",
    "--allowedTools",
    "Bash",
  ];
  return {
    pawl: await bytesSent([
      process.execPath,
      CLI,
      "run",
      GOAL,
      "--until=checks",
      "--agent",
      "anthropic",
      "--model",
      MODEL,
      "--no-sandbox",
    ]),
    "Claude Code": await bytesSent(claude),
    "Claude Code --bare": await bytesSent([...claude, "--bare"]),
  };
}
