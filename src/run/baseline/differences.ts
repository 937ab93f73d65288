// Listing how the workspace differs from the user's checkout, as far as that could bear on these results.
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { settingName } from "../../core/difference-advice.ts";
import { type Difference, isHarmless, isOfSandbox, isSpokenOf } from "../../core/differences.ts";
import type { Evidence } from "../../core/evidence.ts";
import { SET_UP } from "../../core/regressions.ts";
import { branchOf } from "../../core/state.ts";
import { mentioned } from "../../git/mentions.ts";
import { isWithin, readText } from "../../system/files.ts";
import { matcher } from "../../system/glob.ts";
import { folderToOpen, refusedPaths, showsRefusal } from "../../system/sandbox/refusals.ts";
import { entriesOf } from "../../system/secret-files.ts";
import { withoutSecrets } from "../../system/secrets.ts";
import { isKept, isOffered, isSecretFile, neighboursOf } from "../../workspace/beside.ts";
import { cluesOf, lackingFiles } from "../../workspace/ignored.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Run } from "../run.ts";

const TESTS = [":(icase)*test*", ":(icase)*spec*"];
const MOST_NEIGHBOURS = 500;
const MOST_REFUSED = 20;
const BUILD = /\b(build|compile)\b/;

const hasSkips = (evidence: Evidence): boolean => evidence.some(({ skipped }) => skipped.length > 0);

/** Whether the code does not build, which is reason enough for its output to be missing. */
function failsToBuild({ state }: Run, evidence: Evidence): boolean {
  return evidence.some(({ name, failures }) => {
    const line = state.plan.checks.find((it) => it.name === name)?.run ?? "";
    return failures.length > 0 && (BUILD.test(`${name} ${line}`) || failures.some(({ blocking }) => blocking));
  });
}

async function ofFiles(run: Run, workspace: Workspace, evidence: Evidence): Promise<Difference[]> {
  const { repo, state } = run;
  if (state.settings.inPlace) return [];
  const all = await lackingFiles(repo, workspace.root, await repo.files(state.branch.head.tree));
  const files = all
    .filter(({ kind }) => kind !== "output" || !failsToBuild(run, evidence))
    .map((it): Difference => (isKept(repo, state.settings, workspace.cwd, it.name) ? { ...it, kind: "secret" } : it));
  // A skip gives no reason, so the tests' own text must.
  const remote = hasSkips(evidence) ? files.flatMap(({ isRemote, clues }) => (isRemote && clues[0]) || []) : [];
  const inTests = await mentioned(repo, remote, TESTS);
  return files.map((it) => (inTests.has(it.clues[0] ?? "") ? { ...it, isRemote: false } : it));
}

/** Those that no path spells out, as in `Path(__file__).parents[2] / "common"`, and those that hold secrets. */
async function ofNeighbours({ repo, state }: Run, evidence: Evidence): Promise<Difference[]> {
  const { settings } = state;
  if (settings.inPlace) return [];
  const { beside, files } = state.branch.brought;
  const parent = dirname(repo.root);
  const folders = entriesOf(parent)
    .filter((it) => !it.isFile() && !it.name.startsWith(".") && join(parent, it.name) !== repo.root)
    .map(({ name }) => name)
    .slice(0, MOST_NEIGHBOURS);
  const quotedForms = (name: string): string[] => [`"${name}"`, `'${name}'`];
  const quoted = await mentioned(repo, folders.flatMap(quotedForms));
  const unspelt = folders
    .filter((name) => quotedForms(name).some((it) => quoted.has(it)))
    .map((name): Difference => {
      const clues = cluesOf([name, ...entriesOf(join(parent, name)).map((it) => it.name)]);
      return { kind: "beside", name: `../${name}`, clues, isRemote: !hasSkips(evidence) };
    });
  const secret = (await neighboursOf(repo, settings))
    .filter((name) => isSecretFile(repo, name))
    .map((name): Difference => ({ kind: "secret", name, clues: cluesOf([name]) }));
  const isCopied = matcher(settings.copy, settings.folder);
  const isThere = (name: string): boolean => beside.includes(name) || files.includes(name) || isCopied(name);
  return [...unspelt, ...secret].filter(({ name }) => !isThere(name) && isOffered(repo, settings, name));
}

/** No secret is handed to a trial unless the project or a failure names it: STRIPE_KEY, or `AWS` for AWS_SECRET_KEY. */
export async function ofVariables(
  { repo, state }: Run,
  workspace: Workspace,
  evidence: Evidence,
): Promise<Difference[]> {
  const { settings } = state;
  const harmless = withoutSecrets(process.env, settings.passEnv);
  const withheld = Object.keys(process.env).filter((name) => !(name in harmless) && !(name in workspace.env));
  const inFiles = await mentioned(repo, withheld);
  const lines = [settings.setup || "", ...settings.checks.map(({ run }) => run)].join("\n");
  return withheld
    .map((name): Difference => ({ kind: "variable", name, clues: [name, name.replace(/(?<=.{3})_.*/, "")] }))
    .filter((it) => inFiles.has(it.name) || lines.includes(it.name) || isSpokenOf(it, evidence));
}

function ofSandbox({ repo, state, folder }: Run, { sandbox }: Workspace, evidence: Evidence): Difference[] {
  const { settings } = state;
  if (!sandbox || !settings.sandbox) return [];
  const home = homedir();
  const output = evidence.map(({ log }) => (log && readText(log)) || "").join("\n");
  const { beside, files } = state.branch.brought;
  const linked = beside.filter((name) => !files.includes(name) && sandbox.allows(resolve(repo.root, name), "read"));
  const kept = [repo.root, repo.gitDir, folder.workspaces, ...beside.map((name) => resolve(repo.root, name))];
  const isTooWide = (path: string): boolean => [home, ...kept].some((it) => isWithin(path, it));
  const refused = refusedPaths(output)
    .filter((path) => !sandbox.allows(path, "write") && !kept.some((it) => isWithin(it, path)))
    .map((path) => folderToOpen(path, home))
    .filter((path) => !isTooWide(path))
    .slice(0, MOST_REFUSED);
  const paths = [...new Set([...refused, ...(sandbox.credentials ?? [])])].map((path): Difference => {
    const name = isWithin(home, path) ? `~${path.slice(home.length)}` : path;
    return { kind: "path", name, clues: [path, ...cluesOf([path])] };
  });
  const copies = (showsRefusal(output) ? linked : []).map((name): Difference => ({
    kind: "copy",
    name,
    clues: [basename(name)],
    isRemote: true,
  }));
  return [
    ...copies,
    ...paths,
    ...(settings.sandbox.network === true ? [] : [{ kind: "network" as const, name: "network", clues: [] }]),
    { kind: "sandbox", name: "sandbox", clues: ["Read-only file system", "EROFS"] },
  ];
}

/** Code from `--base`, a pull request or a run's branch may be an agent's or a stranger's. It gets no secret, and stays confined. */
async function isUsersOwn({ repo, state: { origin } }: Run): Promise<boolean> {
  if (origin.pullRequest || origin.branch?.startsWith(branchOf(""))) return false;
  return origin.commit === (await repo.find("HEAD"))?.commit;
}

/** `isConfined` says whether what gave the evidence ran in the sandbox and without secrets. */
export async function differencesOf(
  run: Run,
  workspace: Workspace,
  evidence: Evidence,
  isConfined: boolean,
): Promise<Difference[]> {
  const { folder, tolerate = [] } = run.state.settings;
  const lists = await Promise.all([
    ofFiles(run, workspace, evidence),
    ofNeighbours(run, evidence),
    isConfined ? ofVariables(run, workspace, evidence) : [],
  ]);
  const all = [...lists.flat(), ...(isConfined ? ofSandbox(run, workspace, evidence) : [])];
  const isListed = matcher(tolerate, "");
  const isTolerated = (it: Difference): boolean =>
    isOfSandbox(it) ? tolerate.includes("sandbox") : isListed(settingName(it, folder));
  const ofSetUp = evidence.some(({ name }) => name === SET_UP);
  const open = all.filter((it) => ofSetUp || !isTolerated(it));
  return open.every(isHarmless) || (await isUsersOwn(run)) ? open : open.filter(isHarmless);
}
