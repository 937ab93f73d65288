// The one account that the summary, the pull request and the page are made from.
import type { Ending } from "../core/events.ts";
import { allFailures, type CheckFailure } from "../core/evidence.ts";
import { nameInCheck } from "../core/failures.ts";
import type { Measurement } from "../core/measurement.ts";
import { isOnBranch, type State } from "../core/state.ts";
import { keyOf } from "../core/test-id.ts";
import { oneLine } from "../core/text.ts";
import { heldElsewhere } from "../delivery/holder.ts";
import { type Outlook, outlookOf } from "../delivery/outlook.ts";
import type { Repository } from "../git/repository.ts";
import { lacksSignature } from "../git/signing.ts";
import { newSuppressions } from "../stacks/suppressions.ts";
import { EvidenceStore } from "../store/evidence.ts";
import type { RunFolder } from "../store/folder.ts";
import { concerns, proofsOf, type Status, statusOf } from "./account.ts";
import { type FileChange, filesOf } from "./change.ts";
import { type Fate, fatesOf } from "./fates.ts";
import { type Answer, canMerge } from "./merging.ts";
import { type Command, commandsOf } from "./next.ts";
import { type TaskAccount, taskAccounts } from "./tasks.ts";

export interface Proved {
  name: string;
  /** How it failed, where that is recorded. */
  before?: string;
  passes: boolean;
}

export interface Account {
  state: State;
  status: Status;
  outlook: Outlook;
  answer: Answer;
  files: FileChange[];
  concerns: [title: string, items: string[]][];
  tasks: TaskAccount[];
  proofs: Proved[];
  commands: Command[];
  fateOf: (attempt: State["attempts"][number]) => Fate;
}

/** A run with no ending and no process here may be at work on another machine. */
export async function statusHere(repo: Repository, folder: RunFolder, state: State, live: boolean): Promise<Status> {
  const reason = !live && !state.ended && (await heldElsewhere(repo, folder));
  return reason ? { ...statusOf(state, true), outcome: "elsewhere", reason } : statusOf(state, live);
}

/** Each is `path: comment`. One that no file's text can show, such as a looser setting, stays while its file differs. */
async function stillSuppressed(
  repo: Repository,
  { change }: Outlook,
  files: FileChange[],
  lines: string[],
): Promise<string[]> {
  const listed = files.filter(({ path }) => lines.some((line) => line.startsWith(`${path}: `)));
  const texts = await repo.read(listed.map(({ path }) => `${change?.to}:${path}`));
  const gone = new Set<string>();
  for (const [index, { path, kind }] of listed.entries()) {
    if (kind === "settings of a check" || kind === "proposal") continue;
    const now = newSuppressions(path, "", texts[index] ?? "").map((it) => oneLine(`${path}: ${it}`, 200));
    for (const line of lines) if (line.startsWith(`${path}: `) && !now.includes(line)) gone.add(line);
  }
  return lines.filter((line) => !gone.has(line) && listed.some(({ path }) => line.startsWith(`${path}: `)));
}

/** The result lists what any attempt did. A later one, or a rejection, may have undone that. */
async function asItIsNow(
  repo: Repository,
  store: EvidenceStore,
  account: Pick<Account, "state" | "status" | "outlook" | "files">,
): Promise<Status> {
  const { state, status, outlook, files } = account;
  if (!outlook.tip) return status;
  const changed = new Set(files.flatMap(({ path, from }) => [path, from]));
  const differ = (paths: string[]): string[] => paths.filter((path) => changed.has(path));
  const evidence = store.of(state.branch.head.measurement, true);
  const running = new Set(evidence.flatMap((it) => [...it.passed.map(keyOf), ...it.failures.map(({ id }) => id)]));
  return {
    ...status,
    editedTests: differ(status.editedTests),
    changedSettings: differ(status.changedSettings),
    agentWrittenTests: differ(status.agentWrittenTests),
    lostTests: status.lostTests.filter((id) => !running.has(id)),
    suppressions: await stillSuppressed(repo, outlook, files, status.suppressions),
  };
}

/** What proves the work, and whatever else an examiner found failing. */
function provedBy({ attempts, branch, plan }: State, status: Status, store: EvidenceStore): Proved[] {
  const commands = new Map(plan.checks.flatMap((it) => (it.agentWritten ? [[it.name, it.run]] : [])));
  const failuresIn = (measurement?: Measurement): CheckFailure[] => allFailures(store.of(measurement, true));
  const named = (failures: CheckFailure[]): [string, string][] =>
    failures.map((it) => [(it.kind === "check" && commands.get(it.check)) || nameInCheck(it), it.message]);
  const found = named(attempts.filter(isOnBranch).flatMap(({ judged }) => judged?.found ?? []));
  const before = new Map([...named(failuresIn(branch.baseline)), ...found]);
  const { measurement, earlier } = branch.head;
  const failing = new Map(named(failuresIn(measurement ?? earlier)));
  const names = new Set([...found.map(([name]) => name), ...proofsOf(status)]);
  return [...names].map((name) => ({ name, before: before.get(name), passes: !failing.has(name) }));
}

async function unsigned(
  repo: Repository,
  { run }: State,
  { tip, change, isMerged }: Outlook,
): Promise<Account["concerns"]> {
  if (!tip || !change || isMerged || !(await lacksSignature(repo, tip.commit))) return [];
  return [
    [
      "Commits that are not signed",
      [`your key was locked. Once it is not, \`pawl merge ${run} --squash\` makes one that is`],
    ],
  ];
}

/** `standing` is whether the run is live, or else the ending that it has just come to. */
export async function accountOf(
  repo: Repository,
  folder: RunFolder,
  state: State,
  standing: boolean | Ending,
): Promise<Account> {
  const store = new EvidenceStore(folder);
  const recorded =
    typeof standing === "boolean" ? await statusHere(repo, folder, state, standing) : statusOf(state, false, standing);
  const outlook = await outlookOf(repo, folder, state);
  const files = await filesOf(repo, state, outlook);
  const status = await asItIsNow(repo, store, { state, status: recorded, outlook, files });
  return {
    state,
    status,
    outlook,
    files,
    answer: canMerge(state, outlook),
    concerns: [...concerns(state, status), ...(await unsigned(repo, state, outlook))],
    tasks: taskAccounts(state, store),
    proofs: provedBy(state, status, store),
    commands: commandsOf(state, status, outlook),
    fateOf: fatesOf(state),
  };
}
