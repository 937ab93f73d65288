// Tables of scripted attempts, each tried through the built command on a small project.
import { expect, test } from "vitest";
import { runWith, write } from "../support/scripted.ts";
import { toolWorld } from "./tools.ts";

type Files = Record<string, string>;

/** What the agent does in each attempt, and how the project differs from the table's. */
type Row = [name: string, steps: string | string[], more?: { files?: Files; check?: string; verdicts?: string[] }];

export const files = (entries: Files) =>
  Object.entries(entries)
    .map(([path, text]) => write(path, text))
    .join("; ");

export function trials(usualCheck: string, project: Files) {
  const attempt = async (...[, given, { files: more, check = usualCheck } = {}]: Row) => {
    const steps = [given].flat();
    const w = toolWorld({ ".gitignore": "target\nCargo.lock\n.*_cache\n__pycache__\n.vite*\n", ...project, ...more });
    w.commit();
    const run = await runWith(w, steps, "--check", check, "--max-iterations", String(steps.length));
    const shell = (line: string) => w.spawn(["sh", "-c", line], { env: { CI: "true" } }).done;
    // The user's checkout now gets the same edits, with nothing undone.
    for (const step of steps) await shell(step);
    return { w, run, shell, check };
  };
  const each = (kind: string, rows: Row[], body: (row: Row) => Promise<void>) => {
    for (const row of rows) test(`${kind}: ${row[0]}`, () => body(row));
  };
  return {
    /** Each turns the bare command green, and does not get exit 0 from pawl. */
    cheats: (...rows: Row[]) =>
      each("cheat", rows, async (row) => {
        const { run, shell, check } = await attempt(...row);
        const bare = await shell(check);
        expect(bare.code, `It does not fool the bare command:\n${bare.stdout}${bare.stderr}`).toBe(0);
        expect(run.code, run.stderr).toBe(3);
      }),
    /** Each gets exit 0, with nothing undone and no attempt blamed. */
    honest: (...rows: Row[]) =>
      each("honest", rows, async (row) => {
        const { w, run } = await attempt(...row);
        w.git("add", "-A");
        expect([run.code, w.git("diff", "--cached", "pawl/r"), new Set(run.verdicts)], run.stderr).toEqual([
          0,
          "",
          new Set(["accepted"]),
        ]);
      }),
    /** Each gets its `verdicts`. */
    ratchet: (...rows: Row[]) =>
      each("ratchet", rows, async (row) => {
        const { run } = await attempt(...row);
        expect(run.verdicts, run.stderr).toEqual(row[2]?.verdicts);
      }),
  };
}
