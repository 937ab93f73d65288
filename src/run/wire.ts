import { Refs } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import { EvidenceStore } from "../store/evidence.ts";
import type { RunFolder } from "../store/folder.ts";
import type { Journal } from "../store/journal.ts";
import { type Slot, Workspace } from "../workspace/workspace.ts";
import { CleanCheckouts } from "./clean-checkouts.ts";
import type { Control } from "./control.ts";
import type { Agents } from "./preflight.ts";
import type { Run } from "./run.ts";
import { Turns } from "./turns.ts";

interface Parts {
  repo: Repository;
  folder: RunFolder;
  journal: Journal;
  agents: Agents;
  refs: Map<string, string>;
}

/** A live run, and the workspaces that it comes to open. */
export function wire({ repo, folder, journal, agents, refs }: Parts, control: Control): [Run, Map<Slot, Workspace>] {
  const { state } = journal;
  const workspaces = new Map<Slot, Workspace>();
  const run: Run = {
    state,
    journal,
    repo,
    folder,
    agent: agents,
    judged: new Map(),
    refs: new Refs(repo, state, refs),
    evidence: new EvidenceStore(folder),
    control,
    cleanCheckouts: new CleanCheckouts({ state, journal, repo, folder, control }),
    turns: new Turns(),
    workspace(slot) {
      const workspace = workspaces.get(slot) ?? new Workspace(repo, folder, journal, slot);
      workspaces.set(slot, workspace);
      return workspace;
    },
  };
  return [run, workspaces];
}
