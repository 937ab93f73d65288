import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageCaches } from "../../src/stacks/caches.ts";
import { onPath } from "../../src/system/files.ts";
import { openSandbox, sandboxProblem } from "../../src/system/sandbox/index.ts";
import { run } from "../../src/system/spawn.ts";
import { enter, world } from "../support/test-world.ts";
import { PLACES } from "./tools.ts";

const problem = await sandboxProblem();

/** Version managers' shims need the real home folder, so each tool is asked where it lives. */
function answer(program: string, ...args: string[]) {
  const { status, stdout } = spawnSync(
    onPath(program, { PATH: [...PLACES, process.env.PATH].join(":") }) ?? program,
    args,
    { encoding: "utf8" },
  );
  return status === 0 ? stdout.trim() : undefined;
}
const python = answer("python3", "-c", "import pytest, sys; print(sys.executable)");
const [rust, go] = [answer("rustc", "--print", "sysroot"), answer("go", "env", "GOROOT")];

test.for([
  {
    command: "python3 -m pytest",
    bin: python && dirname(python),
    files: {
      "test_a.py":
        "import multiprocessing\ndef test_a(tmp_path):\n  multiprocessing.Lock()\n  (tmp_path / 'a').touch()\n",
    },
    says: "1 passed",
  },
  {
    command: "cargo test",
    bin: rust && join(rust, "bin"),
    files: { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\n', "src/lib.rs": "#[test] fn a() {}" },
    says: "1 passed",
  },
  {
    command: "go test -v",
    bin: go && join(go, "bin"),
    files: {
      "go.mod": "module a\n",
      "a_test.go": 'package a\nimport "testing"\nfunc TestA(t *testing.T) { t.TempDir() }\n',
    },
    says: "PASS: TestA",
  },
])("$command passes in the sandbox with no settings", async ({ command, bin, files, says }, { skip }) => {
  skip(!!problem, problem);
  const w = world(files);
  for (const tool of ["bwrap", "cc", "ld", "as"]) w.link(tool);
  for (const tool of ["python3", "cargo", "rustc", "rustdoc", "go"]) w.link(tool, onPath(tool, { PATH: bin }) ?? "");
  enter(w);
  const sandbox = await openSandbox({ write: [w.repo], read: [], hide: [], network: true }, packageCaches());
  onTestFinished(() => sandbox.close());
  expect(await run({ command, cwd: w.repo, env: w.env, sandbox })).toMatchObject({
    code: 0,
    output: expect.stringContaining(says),
  });
});
