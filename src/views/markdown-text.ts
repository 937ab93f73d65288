// Text from agents, tests and users, made safe for a page on GitHub.
import { homedir, tmpdir } from "node:os";
import { oneLine, printable } from "../core/text.ts";
import type { RunFolder } from "../store/folder.ts";
import { redact } from "../system/secrets.ts";
import { noCommands } from "./screen.ts";

export const LISTED = 30;
/** Where machines keep homes, checkouts and temporary files. A path such as /api/users is left alone. */
const ROOTS = "home|Users|root|tmp|var|private|opt|usr|mnt|srv|nix|builds|__w|work|workspaces?";
const LOCAL_PATH = new RegExp(String.raw`(?:file://|(?<![\w./-]))/(?:${ROOTS})/(?:[^\s/'"]+/)*`, "g");
/** The places at which a zero-width space stops a mention, a reference to an issue, a link or an emoji. */
const LIVE_TEXT = /@(?=\w)|#(?=\d)|\bGH-(?=\d)|:(?=\/\/|[\w+-]+:)|\bwww(?=\.)|\b(?:issues|pull)\/(?=\d)/gi;

function localPaths(root: string, folder: RunFolder): (text: string) => string {
  const own = [folder.workspaces, folder.path, root, homedir(), tmpdir()].filter((path) => path.length > 1);
  const forms = own.flatMap((path) => [path, encodeURI(path)]);
  // Known folders may have spaces in their names, so they are first made into a root that the pattern knows.
  return (text) =>
    forms
      .reduce((rest, path) => rest.replaceAll(`${path}/`, "/tmp/"), text)
      .replaceAll(root, ".")
      .replace(LOCAL_PATH, "…/");
}

/** Each gives Markdown with no secret, no local path, and nothing that GitHub acts on. */
export interface SafeMarkdown {
  /** On one line, of at most `limit` characters. */
  text: (raw: string, limit?: number) => string;
  list: (items: readonly string[], limit?: number, indent?: string) => string;
  fenced: (raw: string) => string;
}

export function safeMarkdown(root: string, folder: RunFolder): SafeMarkdown {
  const withoutPaths = localPaths(root, folder);
  const harmless = (raw: string): string =>
    noCommands(withoutPaths(redact(printable(raw)))).replace(LIVE_TEXT, "$&\u200B");

  function text(raw: string, limit = 240): string {
    return oneLine(harmless(raw), limit)
      .replaceAll(/[\\`*_[\]<>|~&$]|^[#+=-]/g, "\\$&")
      .replace(/^(\d+)([.)])/, "$1\\$2");
  }

  function list(items: readonly string[], limit = LISTED, indent = ""): string {
    const shown = items.length > limit ? [...items.slice(0, limit), `and ${items.length - limit} more`] : items;
    return shown.map((item) => `${indent}- ${text(item)}`).join("\n");
  }

  function fenced(raw: string): string {
    const body = harmless(raw);
    const longestInside = Math.max(2, ...(body.match(/`+/g) ?? []).map((ticks) => ticks.length));
    const fence = "`".repeat(longestInside + 1);
    return body && `${fence}text\n${body}\n${fence}`;
  }
  return { text, list, fenced };
}
