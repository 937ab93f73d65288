// Reads what `git diff` prints, for every view that shows it file by file.
import { spelledOut } from "./screen.ts";

export interface FilePatch {
  path: string;
  /** Its name before a rename. */
  from?: string;
  /** Its hunks, after any lines on its mode or on its being new, deleted or binary. Empty for a plain rename. */
  body: string;
}

/** Makes git call a larger file binary, and so spares comparing its lines. */
export const LARGE_FILES = "core.bigFileThreshold=512k";

const ESCAPES: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const ONLY_NAMES_THE_FILE = /^(diff --git|index|---|\+\+\+|similarity index|rename from|rename to) /;

/** Git quotes a name that holds a control character, a quote or a backslash. */
function unquoted(name: string): string {
  if (!name.startsWith('"')) return name;
  return name.slice(1, -1).replaceAll(/\\([0-7]{3}|.)/gs, (_, escape: string) => {
    return escape.length === 3 ? String.fromCharCode(Number.parseInt(escape, 8)) : (ESCAPES[escape] ?? escape);
  });
}

function fileOf(part: string): FilePatch {
  // Only lines before the first hunk are headers: a removed SQL comment also starts with `--- `.
  const hunksAt = part.includes("\n@@ ") ? part.indexOf("\n@@ ") + 1 : part.length;
  const headers = part.slice(0, hunksAt).split(/(?<=\n)/);
  const header = (start: string): string | undefined =>
    headers
      .find((line) => line.startsWith(start))
      ?.slice(start.length)
      .replace(/\n$/, "");

  // Unless it is renamed, `a/NAME b/NAME` has the same name twice, so the second half is one however many spaces it has.
  const both = header("diff --git ") ?? "";
  const second = unquoted(both.slice(Math.ceil(both.length / 2))).slice("b/".length);
  const [from, to] = [header("rename from "), header("rename to ")];
  return {
    path: to === undefined ? second : unquoted(to),
    from: from && unquoted(from),
    body: headers.filter((line) => !ONLY_NAMES_THE_FILE.test(line)).join("") + part.slice(hunksAt),
  };
}

/** The patch must be made with `core.quotePath=false`. */
export function filesInPatch(patch: string): FilePatch[] {
  const files: FilePatch[] = [];
  const parts = patch.split(/(?<=\n)(?=diff --git )/).filter(Boolean);
  for (const file of parts.map(fileOf)) {
    const last = files.at(-1);
    // A file that became a link has two parts.
    if (last?.path === file.path) last.body += file.body;
    else files.push(file);
  }
  return files;
}

/** On one line, with nothing in it unseen. */
export function nameOfFile({ path, from }: Pick<FilePatch, "path" | "from">): string {
  return spelledOut(from ? `${from} → ${path}` : path)
    .replaceAll("\r", "\\r")
    .replaceAll("\n", "\\n");
}
