// Commits that are signed as the user's are, where that needs nobody at the keyboard.
import { capture } from "../system/spawn.ts";
import type { Repository } from "./repository.ts";

/** A key that waits for a touch gives no other sign of it. */
const PATIENCE_MS = 10_000;
const NO_PROMPT = { SSH_ASKPASS_REQUIRE: "force", SSH_ASKPASS: "false", GPG_TTY: undefined };

/** So that a locked key delays one commit, and not each. */
const cannotSign = new WeakSet<Repository>();

/** git has no way to keep gpg from opening a dialog, so gpg is first asked in a way that opens none. */
async function isUnlocked(repo: Repository, signer: string): Promise<boolean> {
  if (((await repo.config("gpg.format")) ?? "openpgp") !== "openpgp") return true;
  const gpg = (await repo.config("gpg.openpgp.program")) ?? (await repo.config("gpg.program")) ?? "gpg";
  const key = (await repo.config("user.signingkey")) ?? signer;
  const command = [gpg, "--batch", "--no-tty", "--pinentry-mode=error", "-bsau", key] as const;
  return (await capture(command, { cwd: repo.root, env: process.env, input: "", timeoutMs: PATIENCE_MS })).code === 0;
}

async function wantsSigning(repo: Repository): Promise<boolean> {
  return /^(true|yes|on|1)$/i.test((await repo.config("commit.gpgsign")) ?? "");
}

export async function lacksSignature(repo: Repository, commit: string): Promise<boolean> {
  return (await wantsSigning(repo)) && !/^gpgsig/m.test(await repo.git.text(["cat-file", "commit", commit]));
}

/** Undefined where the user does not sign, or where the key cannot be used without them. */
export async function signedCommit(
  repo: Repository,
  { tree, parents, name, email }: { tree: string; parents: readonly string[]; name: string; email: string },
  message: string,
): Promise<string | undefined> {
  if (cannotSign.has(repo) || !(await wantsSigning(repo))) return undefined;
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  const args = ["commit-tree", "-S", ...parents.flatMap((parent) => ["-p", parent]), tree];
  const made =
    (await isUnlocked(repo, `${name} <${email}>`)) &&
    (await repo.git.try(args, { input: message, env: { ...env, ...NO_PROMPT }, timeoutMs: PATIENCE_MS }));
  if (made && made.code === 0) return made.stdout.toString().trim();
  cannotSign.add(repo);
  return undefined;
}
