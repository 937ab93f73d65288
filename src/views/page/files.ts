// What a merge would bring, file by file, and each proposal with old beside new.
import type { Proposal } from "../../core/state/people.ts";
import type { Repository } from "../../git/repository.ts";
import { redact } from "../../system/secrets.ts";
import { describeFiles, type FileChange, isProtected, linesOf } from "../change.ts";
import type { Account } from "../morning.ts";
import { filesInPatch, LARGE_FILES, nameOfFile } from "../patch.ts";
import { PROPOSAL_TONES, reviewOf } from "../proposals.ts";
import { spelledOut } from "../screen.ts";
import { patchLines } from "./diffs.ts";
import { failuresPart } from "./failures.ts";
import { aside, h, type Part } from "./html.ts";

/** In characters: for all the files that may be cut, for any one, and for one that is generated. */
const ROOM = { all: 3_000_000, one: 200_000, generated: 20_000 };
const FILES_AT_ONCE = 100;

function limitOf(file: FileChange): number {
  if (isProtected(file)) return Infinity;
  return file.kind === "generated" ? ROOM.generated : ROOM.one;
}

function inBatches(files: readonly FileChange[]): FileChange[][] {
  const count = Math.ceil(files.length / FILES_AT_ONCE);
  return Array.from({ length: count }, (_, at) => files.slice(at * FILES_AT_ONCE, (at + 1) * FILES_AT_ONCE));
}

/** By path. It reads until the page is full. The protected files come first, and take none of its room. */
async function patchesOf(repo: Repository, { files, outlook: { change } }: Account): Promise<Map<string, string>> {
  const patches = new Map<string, string>();
  if (!change) return patches;
  const read = async (batch: readonly FileChange[], settings: string[]): Promise<void> => {
    const paths = batch.flatMap(({ path, from }) => (from ? [from, path] : path));
    const diff = ["diff-tree", "-r", "-p", "-M", change.from, change.to];
    const output = await repo.git.bytes(["--literal-pathspecs", ...settings, ...diff, "--", ...paths]);
    for (const { path, body } of filesInPatch(redact(output.toString()))) patches.set(path, body);
  };

  for (const batch of inBatches(files.filter(isProtected))) await read(batch, []);
  let room = ROOM.all;
  for (const batch of inBatches(files.filter((file) => !isProtected(file)))) {
    if (room <= 0) break;
    await read(batch, ["-c", LARGE_FILES]);
    for (const file of batch) {
      if (room <= 0) patches.delete(file.path);
      room -= Math.min(limitOf(file), patches.get(file.path)?.length ?? 0);
    }
  }
  return patches;
}

function bodyOf(file: FileChange, patch: string | undefined, run: string): Part {
  const command = h`<code>pawl diff ${run}</code>`;
  if (patch === undefined) return aside(h`The page is full, so this is left out. All of it: ${command}`);
  if (patch === "") return aside("Renamed, and otherwise the same.");
  const limit = limitOf(file);
  return [patchLines(patch.slice(0, limit)), patch.length > limit && aside(h`Cut short. All of it: ${command}`)];
}

const tagOf = (file: FileChange): Part =>
  file.kind !== "other" && h` <b class="tag ${isProtected(file) ? "warn" : "dim"}">${file.kind}</b>`;

export async function changePart(repo: Repository, account: Account): Promise<Part> {
  const { files, state } = account;
  if (files.length === 0) return undefined;
  const patches = await patchesOf(repo, account);
  const links = files.map(
    (it, index) => h`<li><a href="#file-${index}">${nameOfFile(it)}</a>${tagOf(it)}<small>${linesOf(it)}</small></li>`,
  );
  const parts = files.map((file, index) => {
    const body = bodyOf(file, patches.get(file.path), state.run);
    return h`<details class="changed"${file.kind !== "generated" && h` open`}><summary><span>${nameOfFile(file)}</span>${tagOf(file)}<small>${linesOf(file)}</small></summary><div id="file-${index}">${body}</div></details>\n`;
  });
  return h`<details${files.length <= 40 && h` open`}><summary>${describeFiles(files)}</summary><ul class="files">${links}</ul></details>${parts}`;
}

/** The lines of a stretch that start with `sign`, without it. */
function side(stretch: string, sign: string): string[] {
  return stretch.split("\n").flatMap((line) => (line.startsWith(sign) ? line.slice(1) : []));
}

function sideBySide(body: string): Part {
  // Changed lines, unchanged lines, or one line of any other kind.
  const stretches = spelledOut(body).match(/(?:[-+\\][^\n]*\n?)+|(?: [^\n]*\n?)+|[^\n]+\n?/g) ?? [];
  const cell = (lines: string[], kind: string): Part =>
    h`<td class="${lines.length > 0 && kind}">${lines.join("\n")}</td>`;
  const rows = stretches.map((stretch) => {
    if (/^[-+]/.test(stretch))
      return h`<tr>${cell(side(stretch, "-"), "removed")}${cell(side(stretch, "+"), "added")}</tr>`;
    if (!stretch.startsWith(" ")) return h`<tr><td colspan="2" class="hunk">${stretch.trimEnd()}</td></tr>`;
    const same = side(stretch, " ").join("\n");
    return h`<tr><td>${same}</td><td>${same}</td></tr>`;
  });
  return h`<table class="sides"><tr><th>Old</th><th>New</th></tr>${rows}</table>`;
}

export async function proposalPart(repo: Repository, proposal: Proposal): Promise<Part> {
  const { id, status, reason, cause, why, n, failures } = proposal;
  const { diff } = await reviewOf(repo, proposal);
  const files = filesInPatch(diff ?? "").map((file) => h`<h4>${nameOfFile(file)}</h4>${sideBySide(file.body)}`);
  return h`<article id="${id}"><h3><span>${id} <b class="tag ${PROPOSAL_TONES[status]}">${status}</b></span><a href="#attempt-${n}">from attempt ${n}</a></h3>
<p class="reason">${reason}</p>${why && h`<p>You said: ${why}</p>`}<p>${cause}</p>${failuresPart(failures)}${diff === null ? aside("Its commits are on another machine.") : files}</article>`;
}
