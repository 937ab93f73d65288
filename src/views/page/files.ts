// What a merge would bring, file by file, and each proposal with old beside new.
import { nameInCheck } from "../../core/failures.ts";
import type { Proposal } from "../../core/state/people.ts";
import type { Repository } from "../../git/repository.ts";
import { redact } from "../../system/secrets.ts";
import { describeFiles, type FileChange, isGuarded, linesOf, nameOfFile } from "../change.ts";
import type { Account } from "../morning.ts";
import { PROPOSAL_TONES, reviewOf } from "../proposals.ts";
import { spelledOut } from "../screen.ts";
import { LARGE_FILES } from "../totals.ts";
import { patchLines } from "./diffs.ts";
import { aside, h, list, type Part } from "./html.ts";

/** In characters: for all the files that may be cut, for any one, and for one that is generated. */
const ROOM = { all: 3_000_000, one: 200_000, generated: 20_000 };
const FILES_AT_ONCE = 100;
const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };

const unquoted = (path: string): string =>
  path.replaceAll(/\\([0-7]{3}|.)/g, (_, it: string) =>
    it.length === 3 ? String.fromCharCode(Number.parseInt(it, 8)) : (ESCAPES[it] ?? it),
  );

/** A patch's parts by path, each without the lines that only name its file. */
function byFile(patch: string): Map<string, string> {
  const parts = new Map<string, string>();
  for (const part of patch.split(/(?<=^|\n)(?=diff --git )/).filter(Boolean)) {
    const at = part.includes("\n@@ ") ? part.indexOf("\n@@ ") + 1 : part.length;
    const head = part.slice(0, at);
    const [, , name = ""] =
      /^rename to ("?)(.*)\1$/m.exec(head) ?? /^diff --git ("?)a\/(.*)\1 \1b\/\2\1$/m.exec(head) ?? [];
    const rest = head.replaceAll(/^(diff --git|index|---|\+\+\+|similarity index|rename (from|to)) .*\n?/gm, "");
    // A file that became a link has two parts.
    parts.set(unquoted(name), (parts.get(unquoted(name)) ?? "") + rest + part.slice(at));
  }
  return parts;
}

const limitOf = (file: FileChange): number =>
  isGuarded(file) ? Infinity : file.kind === "generated" ? ROOM.generated : ROOM.one;

/** Reads until the page is full. The guarded files come first, and take none of its room. */
async function patchesOf(repo: Repository, { files, outlook: { change } }: Account): Promise<Map<string, string>> {
  const patches = new Map<string, string>();
  const read = async (some: readonly FileChange[], settings: string[]): Promise<void> => {
    const paths = some.flatMap(({ path, from }) => (from ? [from, path] : path));
    const args = [
      "--literal-pathspecs",
      ...settings,
      "diff-tree",
      "-r",
      "-p",
      "-M",
      `${change?.from}`,
      `${change?.to}`,
    ];
    const output = (await repo.git.bytes([...args, "--", ...paths])).toString();
    for (const [path, patch] of byFile(redact(output))) patches.set(path, patch);
  };
  const [guarded, rest] = [files.filter(isGuarded), files.filter((it) => !isGuarded(it))];
  for (let at = 0; at < guarded.length; at += FILES_AT_ONCE) await read(guarded.slice(at, at + FILES_AT_ONCE), []);
  for (let at = 0, room = ROOM.all; at < rest.length && room > 0; at += FILES_AT_ONCE) {
    const some = rest.slice(at, at + FILES_AT_ONCE);
    await read(some, ["-c", LARGE_FILES]);
    for (const file of some) {
      if (room <= 0) patches.delete(file.path);
      room -= Math.min(limitOf(file), patches.get(file.path)?.length ?? 0);
    }
  }
  return patches;
}

const tagOf = (file: FileChange): Part =>
  file.kind !== "other" && h` <b class="tag ${isGuarded(file) ? "warn" : "dim"}">${file.kind}</b>`;

export async function changePart(repo: Repository, account: Account): Promise<Part> {
  const { files, state } = account;
  if (files.length === 0) return undefined;
  const patches = await patchesOf(repo, account);
  const command = h`<code>pawl diff ${state.run}</code>`;
  const links = files.map(
    (it, index) => h`<li><a href="#file-${index}">${nameOfFile(it)}</a>${tagOf(it)}<small>${linesOf(it)}</small></li>`,
  );
  const parts = files.map((file, index) => {
    const patch = patches.get(file.path);
    const limit = limitOf(file);
    const body =
      patch === undefined
        ? aside(h`The page is full, so this is left out. All of it: ${command}`)
        : patch === ""
          ? aside("Renamed, and otherwise the same.")
          : [
              patchLines(spelledOut(patch.slice(0, limit))),
              patch.length > limit && aside(h`Cut short. All of it: ${command}`),
            ];
    return h`<details class="changed"${file.kind !== "generated" && h` open`}><summary><span>${nameOfFile(file)}</span>${tagOf(file)}<small>${linesOf(file)}</small></summary><div id="file-${index}">${body}</div></details>\n`;
  });
  return h`<details${files.length <= 40 && h` open`}><summary>${describeFiles(files)}</summary><ul class="files">${links}</ul></details>${parts}`;
}

function sideBySide(patch: string): Part {
  const runs = spelledOut(patch).match(/(?:[-+\\][^\n]*\n?)+|(?: [^\n]*\n?)+|[^\n]+\n?/g) ?? [];
  const side = (run: string, sign: string): string =>
    run
      .split("\n")
      .flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []))
      .join("\n");
  const rows = runs.map((run) => {
    if (run.startsWith(" ")) return h`<tr><td>${side(run, " ")}</td><td>${side(run, " ")}</td></tr>`;
    if (!/^[-+]/.test(run)) return h`<tr><td colspan="2" class="hunk">${run.trimEnd()}</td></tr>`;
    const cell = (sign: string, kind: string): Part =>
      h`<td class="${`\n${run}`.includes(`\n${sign}`) && kind}">${side(run, sign)}</td>`;
    return h`<tr>${cell("-", "removed")}${cell("+", "added")}</tr>`;
  });
  return h`<table class="sides"><tr><th>Old</th><th>New</th></tr>${rows}</table>`;
}

export async function proposalPart(repo: Repository, proposal: Proposal): Promise<Part> {
  const { id, status, reason, cause, why, n, failures } = proposal;
  const { diff } = await reviewOf(repo, proposal);
  const files = [...byFile(diff ?? "")].map(([path, patch]) => h`<h4>${path}</h4>${sideBySide(patch)}`);
  const tests = list(
    failures.map((it) => `${nameInCheck(it)}: ${it.message}`),
    Infinity,
  );
  return h`<article id="${id}"><h3><span>${id} <b class="tag ${PROPOSAL_TONES[status]}">${status}</b></span><a href="#attempt-${n}">from attempt ${n}</a></h3>
<p class="reason">${reason}</p>${why && h`<p>You said: ${why}</p>`}<p>${cause}</p>${tests}${diff === null ? aside("Its commits are on another machine.") : files}</article>`;
}
