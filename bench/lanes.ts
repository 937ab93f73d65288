// Twelve independent tasks, with one lane and with four. Each agent call takes a fixed time, and writes one file.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, type World } from "../test/support/world.ts";
import { project, RUNNERS } from "./rivals.ts";

const TASKS = 12;
const AGENT_SECONDS = Number(process.env.AGENT_SECONDS ?? 5);
const IDS = Array.from({ length: TASKS }, (_, at) => `US-${at + 1}`);

type Start = (w: World, agent: string, lanes: number) => string[];

const pawl: Start = (w, agent, lanes) => {
  w.commit({ "plan.md": IDS.map((id) => `- [ ] ${id} Edit (check: \`test -n "$(cat made-${id}-*)"\`)\n`).join("") });
  return [process.execPath, CLI, "run", "--agent-cmd", agent, "--tasks", "plan.md", "--lanes", String(lanes)];
};

const ralph: Start = (w, agent, lanes) => {
  const serial = RUNNERS["ralph-tui"](w, agent, { files: 20, calls: TASKS });
  return lanes === 1 ? serial : serial.flatMap((word) => (word === "--serial" ? ["--parallel", String(lanes)] : word));
};

async function secondsWith(start: Start, lanes: number) {
  const w = project(20);
  const agent = join(w.base, "agent");
  const script = `#!/bin/sh
    [ "$1" = --version ] && { echo 2.1.0; exit; }
    cat > /dev/null; sleep ${AGENT_SECONDS}
    echo $$ > made-$PAWL_TASK-$$
    echo '{"type":"result","result":"<promise>COMPLETE</promise>"}'`;
  writeFileSync(agent, script, { mode: 0o755 });
  try {
    const argv = start(w, agent, lanes);
    const began = performance.now();
    const { code, stdout, stderr } = await w.spawn(argv).done;
    const seconds = (performance.now() - began) / 1000;
    // ralph-tui may exit before it has committed its last task.
    const files = [w.git("log", "--branches", "--name-only", "--format="), ...readdirSync(w.repo)];
    const made = new Set(files.join("\n").match(/^made-.*/gm));
    if (code !== 0 || made.size !== TASKS)
      throw new Error(`${made.size} of ${TASKS} tasks landed:\n${stdout}${stderr}`);
    return seconds;
  } finally {
    w.remove();
  }
}

export async function lanes() {
  const figures: Record<string, string> = {};
  for (const [name, start] of Object.entries({ pawl, "ralph-tui": ralph })) {
    const [one, four] = [await secondsWith(start, 1), await secondsWith(start, 4)];
    figures[name] = `${one.toFixed(1)} s → ${four.toFixed(1)} s, or ${(four / one).toFixed(2)}`;
  }
  return figures;
}
