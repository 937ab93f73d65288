// STATUS.md is in the workspace only while an agent is, so that it can neither be committed nor upset a check.
import { existsSync, lstatSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { history } from "../core/briefing-history.ts";
import { notesFor } from "../core/briefing.ts";
import { statusText } from "../core/notes.ts";
import { branchOf, type State } from "../core/state.ts";
import { oneLine } from "../core/text.ts";
import { isWithin, readText, writeWhole } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import type { Run } from "../run/run.ts";
import type { Workspace } from "./workspace.ts";

const LARGEST = 2 ** 24;

/** The path, unless a link that the agent planted leads it out of the workspace. */
export function inside({ root }: Workspace, path: string): string | undefined {
  const folder = existsSync(dirname(path)) ? realpathSync(dirname(path)) : undefined;
  return folder && isWithin(realpathSync(root), folder) ? join(folder, basename(path)) : undefined;
}

/** The text of a plain file that the agent wrote, if not before the date `since`. */
export function agentsFile(workspace: Workspace, path: string, since = -Infinity): string | undefined {
  const real = inside(workspace, path);
  const stats = real && existsSync(real) ? lstatSync(real) : undefined;
  return real && stats && stats.isFile() && stats.size < LARGEST && stats.mtimeMs >= since ? readText(real) : undefined;
}

export function statusOf(state: State, notes = state.work.notes): string {
  const { run, ended } = state;
  const { iterations, tip } = state.work;
  const { head } = state.branch;
  const checks = (tip?.judged ?? head).measurement?.checks ?? [];
  const lines = [
    `# Status of ${run}`,
    `Iterations so far: ${iterations}. Branch ${branchOf(run)} is at ${head.commit.slice(0, 8)}.`,
    ended && `Ended as ${ended.outcome}. ${oneLine(ended.reason, 500)}`,
    checks
      .map(
        ({ name, status, passed, failed }) =>
          `- ${oneLine(name, 100)}: ${status} (${passed} passed, ${failed} failing)`,
      )
      .join("\n"),
    history(state),
  ];
  return redact(statusText(lines.filter(Boolean).join("\n\n"), notes));
}

function replace(workspace: Workspace, content: string | Buffer | undefined): void {
  const path = inside(workspace, join(workspace.cwd, "STATUS.md"));
  if (path) rmSync(path, { recursive: true, force: true });
  if (path && content !== undefined) writeFileSync(path, content, { flag: "wx" });
}

const keptAside = ({ folder }: Run): string => join(folder.path, "STATUS.original.md");

/** Puts STATUS.md in the workspace. The project's own file of that name is kept aside the first time. */
export function layStatus(run: Run, workspace: Workspace, text = statusOf(run.state, notesFor(run.state))): void {
  const marker = `${keptAside(run)}.seen`;
  if (!existsSync(marker)) {
    const path = join(workspace.cwd, "STATUS.md");
    if (agentsFile(workspace, path) !== undefined) writeWhole(keptAside(run), readFileSync(path));
    writeWhole(marker, "");
  }
  replace(workspace, text);
}

export function readStatusFile(workspace: Workspace): string | undefined {
  return agentsFile(workspace, join(workspace.cwd, "STATUS.md"));
}

export function liftStatus(run: Run, workspace: Workspace): void {
  if (!existsSync(`${keptAside(run)}.seen`)) return;
  replace(workspace, existsSync(keptAside(run)) ? readFileSync(keptAside(run)) : undefined);
}
