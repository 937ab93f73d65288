// Many patches from one git process.
import type { Commit } from "../../core/events.ts";
import { withoutGitLocation } from "../../git/git.ts";
import type { Repository } from "../../git/repository.ts";
import { redact } from "../../system/secrets.ts";
import { start } from "../../system/spawn.ts";
import { short } from "../account.ts";
import { spelledOut } from "../screen.ts";
import { LARGE_FILES } from "../totals.ts";
import { aside, h, type Part } from "./html.ts";

const MOST_READ = 16 * 2 ** 20;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "", "=": "file" };

export type Pair = [from: Commit, to: Commit];
export type Patches = Map<string, string>;

const nameOf = ([from, to]: Pair): string => `${from.tree} ${to.tree}`;

/** Reading stops after 16 MiB, so the pairs that are likely to be large should come last. */
export async function readPatches(repo: Repository, pairs: readonly Pair[]): Promise<Patches> {
  const git = start({
    command: ["git", "-c", LARGE_FILES, "-c", "core.quotePath=false", "diff-tree", "--stdin", "-r", "-p", "-M"],
    cwd: repo.root,
    env: withoutGitLocation(process.env),
  });
  git.stdin.end([...new Set(pairs.map(nameOf))].map((line) => `${line}\n`).join(""));
  git.stderr.resume();
  let output = "";
  git.stdout.setEncoding("utf8").on("data", (text: string) => {
    output += text;
    if (output.length > MOST_READ) git.stop();
  });
  await git.exit;
  // git repeats each pair before its patch. No line of a patch starts with a hash.
  const pieces = output.split(/(?<=^|\n)([\da-f]{40,64} [\da-f]{40,64})\n/);
  return new Map(pieces.flatMap((name, index) => (index % 2 ? [[name, pieces[index + 1] ?? ""]] : [])));
}

export function diff(patches: Patches, pair: Pair, limit: number): Part {
  const [from, to] = pair;
  if (from.tree === to.tree) return aside("No file changed.");
  const patch = patches.get(nameOf(pair));
  const command = h`<code>git diff ${short(from.commit)} ${short(to.commit)}</code>`;
  if (!patch) return aside(h`The diff is too large for this page, or its commits are on another machine: ${command}`);
  // Masked before it is cut, so that no half of a secret is left.
  const text = spelledOut(redact(patch.slice(0, limit + 10_000)).slice(0, limit))
    .replaceAll(/^index .*\n(?:--- .*\n\+\+\+ .*\n)?/gm, "")
    .replaceAll(/^diff --git ("?)a\/(.*)\1 \1b\/\2\1$/gm, "=$2");
  return [patchLines(text), patch.length > limit && aside(h`Cut short. All of it: ${command}`)];
}

/** A line that starts with `=` names a file. */
export function patchLines(text: string): Part {
  const runs = text.match(/([+\- ])[^\n]*\n?(?:\1[^\n]*\n?){0,999}|[^\n]+\n?/g) ?? [];
  const lines = runs.map((run) => h`<span class="${KINDS[run[0] ?? ""] ?? "hunk"}">${run.replace(/^=/, "")}</span>`);
  return h`<pre class="diff">${lines}</pre>`;
}
