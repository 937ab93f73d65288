// The judge's lab, made of the run's repository and workspaces.
import { unchained } from "../checks/programs.ts";
import type { Scheduled } from "../checks/schedule.ts";
import type { Commit } from "../core/events.ts";
import { type CheckEvidence, withFailures } from "../core/evidence.ts";
import type { Check } from "../core/settings.ts";
import { some } from "../core/text.ts";
import type { Repository } from "../git/repository.ts";
import type { Files, Lab, Measured, Tree } from "../judge/lab.ts";
import { type Protection, rolesOf } from "../judge/roles.ts";
import { canSway } from "../stacks/files.ts";
import { changesDependencies, type SetUp, SIDE, type Workspace } from "../workspace/workspace.ts";
import { knownOf } from "./grounds.ts";
import { leavesNoDoubt } from "./hope.ts";
import { evidenceKey, measure, type Measuring, openFailures } from "./measure.ts";
import type { Run } from "./run.ts";

const LARGEST_SOURCE = 2 ** 24;

const cleanKey = (tree: Tree, check: Check): string => `clean ${evidenceKey(tree, check)}`;

export function filesIn(repo: Repository): Files {
  return {
    files: (tree) => repo.files(tree),
    async search(tree, words) {
      if (words.length === 0) return [];
      const { stdout } = await repo.git.try(["grep", "-z", "-l", "-I", "-F", "-f", "-", tree], {
        input: words.join("\n"),
      });
      return stdout
        .toString()
        .split("\0")
        .slice(0, -1)
        .map((name) => name.slice(tree.length + 1));
    },
    read: (tree, paths) =>
      repo.read(
        paths.map((path) => `${tree}:${path}`),
        LARGEST_SOURCE,
      ),
    changes: (from, to) => repo.changes(from, to),
    texts: (changes) => repo.texts(changes, LARGEST_SOURCE),
    async overlay(tree, pieces) {
      const patches = [];
      for (const piece of pieces) {
        patches.push("text" in piece ? { path: piece.path, entry: await repo.write(piece.text, piece.mode) } : piece);
      }
      return repo.patch(tree, patches);
    },
  };
}

/** Evidence from a new checkout with its own set-up, where nothing but the commit can have an effect. */
async function onCleanCheckout(
  run: Run,
  protection: Protection,
  commit: Commit,
  options: Pick<Measuring, "checks" | "doubt" | "first"> & { setUp: SetUp },
): Promise<Measured & { isForged?: boolean }> {
  const roles = rolesOf(protection);
  const matters = (path: string): boolean =>
    ["own", "definition"].includes(roles(path, false)) || (roles(path, false) === "test" && canSway(path));
  const forged: string[] = [];
  const onRewritten = (paths: string[]): void => {
    forged.push(...paths.filter((path) => matters(path) && !run.state.branch.learned.rewritten.has(path)));
  };
  const result = await run.cleanCheckouts.with(commit, options.setUp, (workspace) =>
    measure(run, workspace, commit, { ...options, afresh: true, onRewritten }),
  );
  if (result.kind !== "measured" || forged.length === 0) return result;
  const message = `Protected files were changed while the checks ran: ${some([...new Set(forged)])}`;
  const blame = (it: CheckEvidence): CheckEvidence =>
    withFailures(it, [...it.failures, { id: "(protected files)", kind: "check", message }]);
  return { ...result, isForged: true, evidence: result.evidence.map((it, index) => (index === 0 ? blame(it) : it)) };
}

export interface RunLab extends Lab {
  /** A commit that holds the tree. */
  commitOf(tree: Tree): Promise<Commit>;
  /**
   * Makes the proof's first run of these checks now. Each that passes needs no run in the workspace. If all do, the
   * references go to a clean checkout first too.
   */
  startWithProof(checks: readonly Check[]): Promise<void>;
}

/** `workspace` has the dependencies of `own`, the commit that is being judged. */
export function labFor(run: Run, protection: Protection, workspace: Workspace, own: Commit): RunLab {
  const { repo, state } = run;
  const { head, frozen, start } = state.branch;
  const commits = new Map([...frozen, start, head, own].map(({ commit, tree }) => [tree, { commit, tree }]));
  const failed = new Map<string, CheckEvidence>();
  /** By tree: runs that were made ahead of the proof, which it takes as its first. */
  const ahead = new Map<Tree, Scheduled[]>();
  let isAnnounced = false;
  let isHopeful = false;

  async function commitOf(tree: Tree): Promise<Commit> {
    const commit = commits.get(tree) ?? (await repo.commit(tree, head.commit, `A reference of run ${state.run}\n`));
    commits.set(tree, commit);
    return commit;
  }

  function announce(): void {
    if (!isAnnounced) run.journal.append({ type: "began", step: "proof" });
    isAnnounced = true;
  }

  /** Returns whether the workspace has nothing to add. */
  async function tryAhead(commit: Commit, checks: readonly Check[], setUp: SetUp): Promise<boolean> {
    const { tree } = commit;
    if (checks.every((check) => check.hidden || run.judged.has(evidenceKey(tree, check)))) return true;
    if (ahead.has(tree)) return false;
    announce();
    const result = await onCleanCheckout(run, protection, commit, { checks, setUp, doubt: "first" });
    if (result.kind === "setup-failed" || result.isForged) return false;
    const crowded = checks.length > 1;
    const runs = result.evidence.map((evidence, index) => ({ check: checks[index] as Check, evidence, crowded }));
    ahead.set(tree, runs);

    const earlier = (tree === own.tree ? [head] : frozen).map((it) => knownOf(run.evidence, it).evidence);
    const settled = runs.filter(
      ({ check, evidence }) =>
        openFailures(run, [evidence]) === 0 && earlier.some((it) => it && leavesNoDoubt(check, it, evidence)),
    );
    for (const { check, evidence } of settled) {
      keep(tree, check, evidence);
      if (!check.hidden) run.judged.set(evidenceKey(tree, check), run.evidence.save(evidence));
    }
    return settled.length === runs.length;
  }

  function keep(tree: Tree, check: Check, evidence: CheckEvidence): void {
    if (evidence.status === "passed") run.judged.set(cleanKey(tree, check), run.evidence.save(evidence));
    else failed.set(cleanKey(tree, check), evidence);
  }

  /** What has passed on a clean checkout is not asked again, whatever goal wants to know. */
  async function prove(commit: Commit, checks: readonly Check[], setUp: SetUp): Promise<Measured> {
    const { tree } = commit;
    const known = (check: Check): CheckEvidence | undefined => {
      const summary = run.judged.get(cleanKey(tree, check));
      return failed.get(cleanKey(tree, check)) ?? (summary && run.evidence.load(summary));
    };
    const unknown = checks.filter((check) => !known(check));
    if (unknown.length > 0) {
      announce();
      const options = { checks: unknown, setUp, doubt: "proof", first: ahead.get(tree) } as const;
      const result = await onCleanCheckout(run, protection, commit, options);
      if (result.kind === "setup-failed") return result;
      for (const [index, evidence] of result.evidence.entries()) keep(tree, unknown[index] as Check, evidence);
    }
    return { kind: "measured", evidence: checks.flatMap((check) => known(check) ?? []) };
  }

  return {
    ...filesIn(repo),
    commitOf,
    async startWithProof(checks) {
      isHopeful = await tryAhead(own, checks, "usual");
    },
    unchained: (check) => unchained(check.run, workspace.cwd),
    async measure(tree, checks, where) {
      const commit = await commitOf(tree);
      // Other dependencies are installed elsewhere, so that the workspace is not set up back and forth.
      const hasOthers = await changesDependencies(repo, await repo.changes(own.tree, tree));
      const setUp = hasOthers && tree !== state.base.tree ? "unlocked" : "usual";
      if (where === "fresh") return prove(commit, checks, setUp);
      if (where === "workspace" && isHopeful) isHopeful = await tryAhead(commit, checks, setUp);
      const doubt = where === "experiment" ? "none" : undefined;
      return measure(run, hasOthers ? run.workspace(SIDE) : workspace, commit, { checks, doubt, setUp });
    },
  };
}
