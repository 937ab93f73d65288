// Files that an attempt's commit leaves out. They are kept where `pawl clean` spares them, and given to the next agent.
import { constants, cpSync, existsSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { LeftOut } from "../core/attempt-record.ts";
import { Broken } from "../core/errors.ts";
import type { Attempt, State } from "../core/state.ts";
import { some } from "../core/text.ts";
import type { RunFolder } from "../store/folder.ts";
import { matcher } from "../system/glob.ts";
import { inside, makeFolder } from "../workspace/inside.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Run } from "./run.ts";

const COPY = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE };

const keptIn = (folder: RunFolder, n: number): string => join(folder.held, String(n));

/** The run is not done without these, and no check may see them. */
export const isHeld = ({ kind }: LeftOut): boolean => kind === "held" || kind === "submodule";

function listedUnder({ settings }: State, key: "commit" | "drop"): (file: LeftOut) => boolean {
  const matches = matcher(settings.heldBack?.[key] ?? [], settings.folder);
  // No setting can put a submodule's file, or a nested repository, into a commit.
  return ({ path, kind }) =>
    matches(path.replace(/\/$/, "")) && (key === "drop" || (kind === "held" && !path.endsWith("/")));
}

/** The worker's attempt whose files the run stands on. */
function standsOn({ work }: State): Attempt | undefined {
  const attempts = work.taken;
  const counts = ({ goal, landed, takenBack, judged, head }: Attempt): boolean =>
    goal.kind !== "examine" && !takenBack && (landed || (judged?.tree === head.tree && judged.verdict !== "cancelled"));
  const last = attempts.findLast(counts);
  return work.tip ?? attempts.find((it) => it.iteration === last?.iteration && it.landed && counts(it)) ?? last;
}

export function keepLeftOut(folder: RunFolder, workspace: Workspace, n: number, leftOut: readonly LeftOut[]): void {
  for (const { path } of leftOut.filter(({ kind }) => kind)) {
    const [from, to] = [inside(workspace, join(workspace.root, path)), join(keptIn(folder, n), path)];
    if (!from || !lstatSync(from, { throwIfNoEntry: false })) continue;
    mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
    rmSync(to, { recursive: true, force: true });
    cpSync(from, to, COPY);
  }
}

/** A lane's agent never saw the files that the run holds back, so they pass to its attempt as they are. Returns those. */
export function handOnHeld({ state, folder }: Run, { n, returned }: Attempt): LeftOut[] {
  const holder = standsOn(state);
  const isItsOwn = ({ path }: LeftOut): boolean => returned?.leftOut.some((it) => it.path === path) === true;
  const held = holder?.returned?.leftOut.filter((it) => isHeld(it) && !isItsOwn(it)) ?? [];
  for (const { path } of held) {
    const from = join(keptIn(folder, holder?.n ?? 0), path);
    if (existsSync(from)) cpSync(from, join(keptIn(folder, n), path), COPY);
  }
  return held;
}

/** Puts them back for an agent, which may mend or delete them. */
export function layLeftOut({ state, folder }: Run, workspace: Workspace, attempt = standsOn(state)): void {
  const isDropped = listedUnder(state, "drop");
  for (const file of attempt?.returned?.leftOut ?? []) {
    const [from, to] = [join(keptIn(folder, attempt?.n ?? 0), file.path), join(workspace.root, file.path)];
    const isWanted = isHeld(file) || (file.kind === "ignored" && !existsSync(to));
    if (!isWanted || isDropped(file) || !existsSync(from)) continue;
    makeFolder(workspace, dirname(to));
    const real = inside(workspace, to);
    if (!real) continue;
    rmSync(real, { recursive: true, force: true });
    cpSync(from, real, COPY);
  }
}

/** Why the run cannot be done, if it is for files that are held back. */
export function heldBack(state: State): string | undefined {
  const attempt = standsOn(state);
  const [isDropped, isAllowed] = [listedUnder(state, "drop"), listedUnder(state, "commit")];
  const files = attempt?.returned?.leftOut.filter((it) => isHeld(it) && !isDropped(it) && !isAllowed(it)) ?? [];
  if (files.length === 0) return undefined;
  const listed = some(files.map(({ path, why }) => `${path} (${why})`));
  return (
    `The branch lacks ${listed}. See .git/pawl-held/${state.run}/${attempt?.n}. ` +
    'List each under "heldBack.commit" or "heldBack.drop" in pawl.yaml, and resume.'
  );
}

/** Commits the held files that the user has since let through. Work that has not landed takes them along by itself. */
export async function letThrough({ state, repo, folder, journal }: Run): Promise<void> {
  const attempt = standsOn(state);
  if (!attempt?.returned || state.work.tip || state.work.open.length > 0) return;
  const { head } = state.branch;
  const allowed = attempt.returned.leftOut.filter(listedUnder(state, "commit"));
  const since = allowed.length > 0 ? await repo.changes(attempt.returned.tree, head.tree) : [];
  const paths = allowed.map(({ path }) => path).filter((path) => !since.some((change) => change.path === path));
  if (paths.length === 0) return;
  const kept = keptIn(folder, attempt.n);
  const missing = paths.filter((path) => !existsSync(join(kept, path)));
  if (missing.length > 0)
    throw new Broken(`${kept} lacks ${some(missing)}. Held files stay on the machine that made them, so resume there.`);
  const tree = await repo.withFiles(head.tree, paths, kept);
  const message = `Add ${some(paths, 2)}\n\npawl held this back, and "heldBack.commit" lets it through.\n\nPawl-Run: ${state.run}\n`;
  journal.append({ type: "moved", to: await repo.commit(tree, head.commit, message), why: "person" });
  for (const path of paths) rmSync(join(kept, path));
}
