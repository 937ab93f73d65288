// Many patches from one git process.
import type { Commit } from "../../core/events.ts";
import { withoutGitLocation } from "../../git/git.ts";
import type { Repository } from "../../git/repository.ts";
import { redact } from "../../system/secrets.ts";
import { start } from "../../system/spawn.ts";
import { short } from "../account.ts";
import { filesInPatch, LARGE_FILES, nameOfFile } from "../patch.ts";
import { spelledOut } from "../screen.ts";
import { aside, h, type Part } from "./html.ts";

const MOST_READ = 16 * 2 ** 20;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "" };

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
  const shown = redact(patch.slice(0, limit + 10_000)).slice(0, limit);
  const files = filesInPatch(shown).map((file) => [
    h`<span class="file">${nameOfFile(file)}\n</span>`,
    spans(file.body),
  ]);
  return [h`<pre class="diff">${files}</pre>`, patch.length > limit && aside(h`Cut short. All of it: ${command}`)];
}

/** One for each stretch of added, removed or unchanged lines, and one for any other line. */
function spans(body: string): Part {
  const stretches = spelledOut(body).match(/([+\- ])[^\n]*\n?(?:\1[^\n]*\n?){0,999}|[^\n]+\n?/g) ?? [];
  return stretches.map((lines) => h`<span class="${KINDS[lines.charAt(0)] ?? "hunk"}">${lines}</span>`);
}

export const patchLines = (body: string): Part => h`<pre class="diff">${spans(body)}</pre>`;
