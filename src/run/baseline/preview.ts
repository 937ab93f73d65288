// What a run would see at its start, found by the same steps in a run that leaves no record.
import { mkdirSync, mkdtempSync } from "node:fs";
import { basename, join } from "node:path";
import { schedule, withPrerequisites } from "../../checks/schedule.ts";
import { Broken } from "../../core/errors.ts";
import { type Event, JOURNAL_VERSION } from "../../core/events.ts";
import { byName, type Evidence } from "../../core/evidence.ts";
import { unlessHollow } from "../../core/hollow.ts";
import type { Settings } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import type { Repository } from "../../git/repository.ts";
import { startingPoint } from "../../git/starting-point.ts";
import { type RunFolder, runFolder } from "../../store/folder.ts";
import { Journal } from "../../store/journal.ts";
import { discardFolder, removeFolder } from "../../system/remove.ts";
import { learnDotenv } from "../../system/secret-files.ts";
import { dotenvFiles } from "../../workspace/confine.ts";
import { measureBranch } from "../branch.ts";
import { Control } from "../control.ts";
import { runOpenly } from "../measure.ts";
import type { Run } from "../run.ts";
import { wire } from "../wire.ts";

export interface Preview {
  settings: Settings;
  revision?: string;
  onEvent: (event: Event, state: State) => void;
  /** Given the way to stop it, once there is something to clean up. */
  onStart: (stop: () => void) => void;
}

/** Only its logs stay. */
function passingFolder(repo: Repository): RunFolder {
  const logs = join(repo.gitDir, "pawl", "check");
  mkdirSync(logs, { recursive: true });
  const path = mkdtempSync(`${logs}-`);
  const like = runFolder(repo, "check");
  const { workspaces } = runFolder(repo, basename(path));
  return { ...like, path, journal: join(path, "journal.jsonl"), logs, hidden: `${logs}-hidden`, workspaces };
}

async function withHiddenChecks(run: Run): Promise<Evidence> {
  const { plan, branch } = run.state;
  const known = byName(run.evidence.of(branch.head.measurement, true));
  const hidden = plan.checks.filter((it) => it.hidden);
  if (hidden.length > 0) await run.workspace(0).ready(branch.head, run.control.halt);
  const results = await schedule(
    withPrerequisites(plan.checks, hidden),
    branch.alone,
    async (check) => known.get(check.name) ?? runOpenly(run, run.workspace(0), check, "check", run.control.halt),
  );
  for (const { evidence } of results) known.set(evidence.name, evidence);
  return plan.checks.flatMap(({ name }) => known.get(name) ?? []);
}

/** Throws `Broken` where a run would end so. */
export async function preview(repo: Repository, { settings, revision, onEvent, onStart }: Preview): Promise<Evidence> {
  for (const path of dotenvFiles(repo)) learnDotenv(path);
  const { origin, base, leftOut } = await startingPoint(repo, settings, revision);
  const folder = passingFolder(repo);
  const started = { version: JOURNAL_VERSION, run: folder.name, settings, origin, base, notes: "" };
  const journal = new Journal(folder.journal, { type: "started", ...started });
  journal.subscribe((event) => onEvent(event, journal.state));
  for (const { path, why } of leftOut.slice(0, 20))
    journal.append({ type: "notice", text: `Your uncommitted ${path} is left out: ${why}.` });
  const control = new Control(folder, journal, { timed: false });
  onStart(() => control.interrupt("SIGTERM"));
  const agents = (): never => {
    throw new Error("A preview calls no agent.");
  };
  const [run] = wire({ repo, folder, journal, agents, refs: new Map() }, control);
  try {
    await measureBranch(run, { clean: false, again: false, isThorough: true });
    const evidence = await withHiddenChecks(run);
    const { outcome, reason } = unlessHollow(run.state, { outcome: "already-green", reason: "" });
    if (outcome === "broken" && evidence.every(({ status }) => status === "passed")) throw new Broken(reason);
    return evidence;
  } finally {
    await run.cleanCheckouts.close();
    control.close(true);
    journal.close();
    run.workspace(0).sandbox?.close();
    await discardFolder(folder.workspaces);
    await removeFolder(folder.path);
  }
}
