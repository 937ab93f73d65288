// STATUS.md is in the workspace only while an agent is, so that it can neither be committed nor upset a check.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { history } from "../core/briefing-history.ts";
import { notesFor } from "../core/briefing.ts";
import { statusText } from "../core/notes.ts";
import { branchOf, type State } from "../core/state.ts";
import { oneLine } from "../core/text.ts";
import { writeWhole } from "../system/files.ts";
import { redact } from "../system/secrets.ts";
import { agentsFile, inside } from "../workspace/inside.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Run } from "./run.ts";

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
