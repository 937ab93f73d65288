import type { Repository } from "./repository.ts";

/** Those of the commits that stayed on another machine, as one does that the remote refused. */
export async function absentOf({ git }: Repository, commits: Iterable<string | undefined>): Promise<Set<string>> {
  const input = Array.from(commits, (commit) => (commit ? `${commit}\n` : "")).join("");
  const answers = await git.text(["cat-file", "--batch-check=%(objecttype)"], { input });
  return new Set(answers.match(/^\w+(?= missing$)/gm));
}
