import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readText } from "../files.ts";
import { accessTo, foldersAbove, pinned, type Rule } from "./rules.ts";

const BASE = `(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation process-info* signal)
(allow process-info* signal (target same-sandbox))
(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|fd/.*)$"))`;

const CUT_NETWORK = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))`;

const GIT_CREDENTIAL = /https?:\/\/[^\s/]+@|extraheader|password|token|secret|bearer/i;

const quoted = (path: string): string => `"${path.replaceAll(/["\\]/g, "\\$&")}"`;

function clauses({ path, access }: Rule): string[] {
  const below = `(subpath ${quoted(path)})`;
  const reach = access === "hide" ? "deny" : "allow";
  return [
    `(${reach} file-read* ${below})`,
    `(${reach} network-outbound (remote unix-socket ${below}))`,
    `(${access === "write" ? "allow" : "deny"} file-write* ${below})`,
  ];
}

/** The profile for sandbox-exec, in which the last clause that matches decides. `rules` are outermost first. */
export function seatbeltProfile(rules: readonly Rule[], openNetwork: boolean): string {
  const reachable = rules.filter(({ access }) => access !== "hide").map(({ path }) => path);
  const onTheWay = [...new Set(reachable.flatMap(foldersAbove))].filter((path) => accessTo(path, rules) === "hide");
  // `bun run` opens each folder above the one that it runs in. That shows their names, and nothing in them.
  const aboveWork = new Set(rules.filter(({ access }) => access === "write").flatMap(({ path }) => foldersAbove(path)));
  const look = (path: string): string =>
    aboveWork.has(path) ? "file-read-metadata file-read-data" : "file-read-metadata";
  return [
    BASE,
    ...rules.flatMap(clauses),
    ...onTheWay.map((path) => `(allow ${look(path)} (literal ${quoted(path)}))`),
    ...[...pinned(rules), ...reachable].map((path) => `(deny file-write-unlink (literal ${quoted(path)}))`),
    ...(openNetwork ? [] : [CUT_NETWORK]),
  ].join("\n");
}

/** Seatbelt cannot show one file in place of another: a stand-in's settings file is hidden, and its cache read-only. */
export function withoutStandIn({ path, access, standIn }: Rule): Rule {
  return { path, access: standIn ? (access === "read" ? "hide" : "read") : access };
}

/** Reading a hidden file is an error under Seatbelt, and git dies of that. So its settings show, if they hold no secret. */
export function withGitWorking(rule: Rule): Rule {
  const isGitConfig = basename(rule.path) === "config" && existsSync(join(dirname(rule.path), "HEAD"));
  return isGitConfig && !GIT_CREDENTIAL.test(readText(rule.path) ?? "") ? { ...rule, access: "read" } : rule;
}
