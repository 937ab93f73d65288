// The project's instructions: AGENTS.md and CLAUDE.md, what they import with `@path`, and `.claude/rules`.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { parseDocument } from "yaml";
import * as z from "zod";
import { clip } from "../../core/text.ts";
import { WORDING } from "./wording.ts";

const FILES = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md"];
const DEEPEST_IMPORT = 5;
const LONGEST_FILE = 32_000;
/** Once this much is in, further imports and rules are only named. */
const ROOM = 64_000;
const FRONT_MATTER = /^---\r?\n(.*?)\r?\n---/s;
const CODE = /^ *(`{3,}|~{3,})[^]*?^ *\1|`[^`\n]*`/gm;
const IMPORT = /(?<=^|\s)@((?:\\ |\S)+)/g;
const scoped = z.object({ paths: z.union([z.string().transform((glob) => [glob]), z.array(z.string()).min(1)]) });

export interface Part {
  part: string;
  text: string;
}

/** Undefined for a file that is missing, empty, or not the agent's to read. */
export type Read = (path: string) => string | undefined;

/** A Markdown file's leading YAML, if that is sound. */
export function frontMatter(text: string): unknown {
  const document = parseDocument(FRONT_MATTER.exec(text)?.[1] ?? "");
  try {
    return document.toJS();
  } catch {
    return undefined; // `paths: *.ts` reads as an alias.
  }
}

/** Each path as it is, and without the full stop of "See @docs/style.md." */
function importsOf(text: string): string[] {
  return [...text.replace(CODE, "").matchAll(IMPORT)].flatMap(([, written = ""]) => {
    const path = written.replaceAll("\\ ", " ").replace(/#.*/, "");
    return [path, path.replace(/[.,;:!?)]+$/, "")];
  });
}

/** Linked folders below it are left alone, since one may lead anywhere. */
function markdownBelow(folder: string): string[] {
  if (!existsSync(`${folder}/`)) return [];
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? markdownBelow(join(folder, entry.name)) : join(folder, entry.name)))
    .filter((path) => path.endsWith(".md"))
    .sort();
}

/** `folders` run from the repository's root down to `cwd`. A text that is there twice is given once. */
export function instructionsOf(folders: string[], cwd: string, read: Read): Part[] {
  const parts: Part[] = [];
  const named: string[] = [];
  const seen = new Set<string>();
  let room = ROOM;

  function take(path: string, depth: number, kind: "main" | "import" | "rule"): void {
    const text = read(path);
    if (text === undefined || text.includes("\0") || seen.has(text)) return;
    seen.add(text);
    const part = relative(cwd, path);
    const globs = kind === "rule" ? scoped.safeParse(frontMatter(text)).data?.paths : undefined;
    if (globs || (room <= 0 && kind !== "main")) {
      named.push(`- ${part}: ${globs?.join(", ") ?? "any file"}`);
      return;
    }
    const kept = clip(text, LONGEST_FILE).trim();
    room -= Buffer.byteLength(kept);
    parts.push({ part, text: `# ${part}\n${kept}` });
    const folder = join(cwd, relative(realpathSync(cwd), dirname(realpathSync(path))));
    if (depth < DEEPEST_IMPORT) for (const each of importsOf(text)) take(resolve(folder, each), depth + 1, "import");
  }

  for (const folder of folders) {
    for (const name of FILES) take(join(folder, name), 0, "main");
    for (const path of markdownBelow(join(folder, ".claude/rules"))) take(path, 0, "rule");
  }
  const list = clip([WORDING.rules, ...named].join("\n"), LONGEST_FILE);
  return named.length > 0 ? [...parts, { part: "rules by path", text: list }] : parts;
}
