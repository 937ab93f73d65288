// The git repository that the agent and the checks see. It borrows the user's objects and is made anew for each
// commit, so nothing done to it (branches, stashes, hooks, settings, locks) reaches the user's, and pawl never runs git in it.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { readText } from "../system/files.ts";
import { isFile } from "../system/glob.ts";
import type { Repository } from "./repository.ts";
import { configText, conversionSettings, linkFilterKeys, patternFor, type Traits } from "./traits.ts";

/** Over SSH, a bare user name such as `git` is part of the address. */
const LOGIN = /(?<=^https?:\/\/)[^/]*@|(?<=^\w+:\/\/)[^/]*:[^/]*@/i;
const ON_A_SERVER = /^((https?|ssh|git):\/\/|[\w.@-]+:(?![:/]))[^?#]+$/i;

interface Shown {
  commit: string;
  /** pawl's own index, which holds that commit. */
  index: string;
  excluded: readonly string[];
  sparse?: string;
}

export interface View {
  /** The index that the agent's `git add` writes. */
  index: string;
  /** False when that index is surely as it was shown. */
  mayHaveStaged(): boolean;
  show(shown: Shown): Promise<void>;
}

/** Some checks ask where the project lives. They are told that, without a login, and a push goes nowhere. */
async function remoteSettings(repo: Repository): Promise<[string, string][]> {
  const url = (await repo.config("remote.origin.url"))?.replace(LOGIN, "");
  if (!url || !ON_A_SERVER.test(url)) return [];
  return [
    ["remote.origin.url", url],
    ["remote.origin.pushurl", "/dev/null/this-workspace-cannot-push"],
  ];
}

export async function agentView(repo: Repository, root: string, branch: string, traits: Traits): Promise<View> {
  const refs = await repo.refs("refs/heads", "refs/tags", "refs/remotes");
  refs.delete(`refs/heads/${branch}`);
  const packed = [...refs].map(([name, oid]) => `${oid} ${name}\n`).join("");
  const [shallow, exclude = "", attributes] = ["shallow", "info/exclude", "info/attributes"].map((name) =>
    readText(join(repo.gitDir, name)),
  );
  const inherited = configText([
    ...traits.settings,
    ...(await conversionSettings(repo)),
    ...(await remoteSettings(repo)),
  ]);
  const dotGit = join(root, ".git");

  const ownIndex = join(dotGit, "index");
  /** git replaces its index with a new file whenever it changes it. */
  const stampOfIndex = (): string | undefined => {
    const stats = isFile(ownIndex) ? fs.statSync(ownIndex, { bigint: true }) : undefined;
    return stats && `${stats.ino} ${stats.size} ${stats.ctimeNs}`;
  };
  let shownStamp: string | undefined;

  const show = async ({ commit, index, excluded, sparse }: Shown): Promise<void> => {
    const sha256 = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";
    const files = {
      HEAD: `ref: refs/heads/${branch}\n`,
      // Git can do without the header. Other readers, such as build tools that stamp a version, cannot.
      "packed-refs": `# pack-refs with: \n${packed}${commit} refs/heads/${branch}\n`,
      "objects/info/alternates": `${join(repo.gitDir, "objects")}\n`,
      "info/exclude": [exclude, ...excluded.map(patternFor), ""].join("\n"),
      config: `${commit.length > 40 ? sha256 : ""}${inherited}[user]\nname = agent\nemail = agent@localhost\n[commit]\ngpgsign = false\n[gc]\nauto = 0\n`,
      ...(shallow && { shallow }),
      ...(attributes && { "info/attributes": attributes }),
      ...(sparse && { "info/sparse-checkout": sparse }),
    };
    if (fs.lstatSync(dotGit, { throwIfNoEntry: false })) {
      // Nothing waits for the old one to be deleted. If that fails, it goes with the workspace.
      const old = join(dirname(root), `.old-${randomUUID()}`);
      fs.renameSync(dotGit, old);
      fs.rm(old, { recursive: true, force: true }, () => undefined);
    }
    for (const folder of ["", "refs", "info", "objects", "objects/info"]) fs.mkdirSync(join(dotGit, folder));
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(dotGit, name), text);
    linkFilterKeys(repo, dotGit);
    // Git tells from the index's own date which files may have changed in the moment that it was written.
    const { atime, mtime } = fs.statSync(index);
    fs.copyFileSync(index, ownIndex, fs.constants.COPYFILE_FICLONE);
    fs.utimesSync(ownIndex, atime, mtime);
    shownStamp = stampOfIndex();
  };
  return { index: ownIndex, mayHaveStaged: () => stampOfIndex() !== shownStamp, show };
}

/** With `--in-place` they see the user's repository, on a detached HEAD so that no branch of the user's moves. */
export async function inPlaceView(repo: Repository): Promise<View> {
  const index = await repo.gitPath("index");
  const show = async ({ commit }: Shown): Promise<void> => {
    fs.rmSync(`${index}.lock`, { force: true });
    await repo.git.text(["update-ref", "--no-deref", "HEAD", commit]);
    await repo.git.text(["reset", "--quiet"]);
  };
  return { index, mayHaveStaged: () => true, show };
}
