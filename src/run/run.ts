import type { Agent } from "../core/agent.ts";
import type { Ending } from "../core/events.ts";
import type { CheckSummary } from "../core/measurement.ts";
import type { AgentChoice } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import type { Refs } from "../git/refs.ts";
import type { Repository } from "../git/repository.ts";
import type { EvidenceStore } from "../store/evidence.ts";
import type { RunFolder } from "../store/folder.ts";
import type { Journal } from "../store/journal.ts";
import type { Slot, Workspace } from "../workspace/workspace.ts";
import type { CleanCheckouts } from "./clean-checkouts.ts";
import type { Control } from "./control.ts";
import type { Turns } from "./turns.ts";

/** A live run: its state, and the effects that the loop may have. */
export interface Run {
  readonly state: State;
  readonly journal: Journal;
  readonly repo: Repository;
  readonly folder: RunFolder;
  readonly refs: Refs;
  readonly evidence: EvidenceStore;
  readonly control: Control;
  /** From tree and check to what that check said, so that no tree is judged twice. */
  readonly judged: Map<string, CheckSummary>;
  readonly cleanCheckouts: CleanCheckouts;
  readonly turns: Turns;
  /** Resolves once the agents that are at work in lanes have stopped. */
  lanesAtRest?: () => Promise<unknown>;
  /** A number is one of the attempts that run side by side. */
  workspace(slot: Slot): Workspace;
  agent(choice: AgentChoice): Promise<Agent>;
  /** Puts a yes-or-no question to a person, if one is there. */
  ask?: (question: string) => Promise<boolean>;
}

/** Tells the user once. A `passing` notice is about this process, and a resume withdraws it. */
export function notice({ state, journal }: Pick<Run, "state" | "journal">, text: string, passing?: boolean): void {
  if (!state.people.notices.includes(text)) journal.append({ type: "notice", text, passing });
}

/**
 * Something that goes along with a live run, such as a view. It starts before the first step, and may refuse the run.
 * `end` is called once the ending is in the journal, and may add notices.
 */
export type Companion = (run: Run) => Promise<{ end(ending: Ending): Promise<void> | void }>;
