// The three runners, each driving the same scripted agent.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { CLI, createWorld, type World } from "../test/support/world.ts";

export interface Scenario {
  files: number;
  calls: number;
  checks?: string[];
  /** What the agent does besides editing one file. */
  work?: string;
}

const PEERS = ["ralph-tui@0.11.0", "bun@1.5.0"];

function installRalph() {
  const folder = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "pawl-bench");
  const modules = join(folder, "node_modules");
  if (!existsSync(join(modules, "ralph-tui"))) {
    mkdirSync(folder, { recursive: true });
    execFileSync("npm", ["install", "--prefix", folder, "--ignore-scripts", ...PEERS], { stdio: "ignore" });
  }
  const bun = `bun-${process.platform}-${process.arch === "arm64" ? "aarch64" : process.arch}`;
  return [join(modules, "@oven", bun, "bin/bun"), join(modules, "ralph-tui/dist/cli.js")];
}

export const RUNNERS = {
  pawl: (_: World, agent: string, { calls, checks = [] }: Scenario) => {
    const flags = checks.flatMap((check) => ["--check", check]);
    return [process.execPath, CLI, "run", "--agent-cmd", agent, `--max-iterations=${calls}`, ...flags];
  },
  "shell loop": (_: World, agent: string, { calls, checks = [] }: Scenario) => {
    const commit = "git add -A; git -c user.name=a -c user.email=a@b -c gc.auto=0 commit -qm attempt";
    const green = `ok=1; ${checks.map((check) => `{ ${check}; } || ok=`).join("; ")}; [ $ok ] && break`;
    return ["sh", "-c", `for i in $(seq ${calls}); do ${agent} < PROMPT.md > ../agent.log; ${commit}; ${green}; done`];
  },
  // It runs no checks, and commits when the agent says that a task is complete.
  "ralph-tui": (w: World, agent: string, { calls }: Scenario) => {
    const story = (n: number) => ({
      id: `US-${n}`,
      title: "Edit",
      description: "Edit",
      acceptanceCriteria: [],
      priority: n,
      passes: false,
    });
    w.link("claude", agent);
    w.git("config", "user.name", "a");
    w.git("config", "user.email", "a@b");
    w.git("config", "gc.auto", "0");
    w.commit({
      "prd.json": JSON.stringify({ name: "bench", userStories: Array.from({ length: calls }, (_, n) => story(n + 1)) }),
      ".ralph-tui/config.toml":
        'configVersion = "2.1"\nagent = "claude"\ntracker = "json"\nautoCommit = true\niterationDelay = 0\n',
    });
    const flags = [
      "--headless",
      "--no-setup",
      "--no-notify",
      "--serial",
      "--delay",
      "0",
      "--iterations",
      String(calls),
    ];
    return [...installRalph(), "run", "--prd", "prd.json", ...flags];
  },
};

export type Runner = keyof typeof RUNNERS;

export function project(files: number) {
  const entries = Array.from({ length: files - 2 }, (_, n) => [
    `src/d${n % Math.ceil(files / 100)}/f${n}.js`,
    `export const v = ${n};\n`,
  ]);
  return createWorld({ ...Object.fromEntries(entries), "PROMPT.md": "Make the checks pass.\n", "work.js": "" });
}

export interface Timings {
  /** From launch to the first agent call, and from each call's end to the next one's start. */
  startMs: number;
  gapsMs: number[];
  /** At each call: the size of the agent's input, and the runner's resident memory. */
  briefingBytes: number[];
  residentMiB: number[];
  peakMiB: number;
}

export async function drive(runner: Runner, scenario: Scenario): Promise<Timings> {
  const w = project(scenario.files);
  const [agent, times] = [join(w.base, "agent"), join(w.base, "times")];
  // Builtins alone, so that the agent's own time is small and outside every gap.
  const script = `#!/usr/bin/env bash
    start=$EPOCHREALTIME
    [ "$1" = --version ] && { echo 2.1.0; exit; }
    LC_ALL=C; IFS= read -r -d '' briefing
    echo "export const v\${start/./} = $RANDOM;" > work.js
    ${scenario.work ?? ""}
    echo '{"type":"result","result":"<promise>COMPLETE</promise>"}'
    read -r runner < ${w.base}/pid
    memory='VmHWM:[^0-9]*([0-9]+).*VmRSS:[^0-9]*([0-9]+)'
    [[ $(< /proc/$runner/status) =~ $memory ]]; peak=\${BASH_REMATCH[1]}; rss=\${BASH_REMATCH[2]}
    echo $start \${#briefing} $rss $peak $EPOCHREALTIME >> ${times}`;
  writeFileSync(agent, script, { mode: 0o755 });
  try {
    const argv = RUNNERS[runner](w, agent, { checks: ["test -f fixed"], ...scenario });
    // Git compares the content of files that are as new as its index. A real checkout is older.
    await new Promise((resolve) => setTimeout(resolve, 1100));
    w.git("status");
    const launched = performance.timeOrigin + performance.now();
    const started = w.spawn(argv);
    writeFileSync(join(w.base, "pid"), `${started.child.pid}\n`);
    const { stdout, stderr } = await started.done;
    const rows = existsSync(times)
      ? readFileSync(times, "utf8")
          .trim()
          .split("\n")
          .map((line) => line.split(" ").map(Number))
      : [];
    if (rows.length !== scenario.calls)
      throw new Error(`${runner} made ${rows.length} of ${scenario.calls} calls:\n${stdout}${stderr}`);
    return {
      startMs: rows[0][0] * 1000 - launched,
      gapsMs: rows.slice(1).map((row, index) => (row[0] - rows[index][4]) * 1000),
      briefingBytes: rows.map((row) => row[1]),
      residentMiB: rows.map((row) => row[2] / 1024),
      peakMiB: rows.at(-1)![3] / 1024,
    };
  } finally {
    w.remove();
  }
}
