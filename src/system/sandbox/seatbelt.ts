import { accessTo, foldersAbove, pinned, type Rule } from "./rules.ts";

const BASE = `(version 1)
(allow default)
(deny file-write* appleevent-send lsopen job-creation process-info* signal)
(allow process-info* signal (target same-sandbox))
(allow file-write* (regex #"^/dev/(null|zero|tty.*|ptmx|dtracehelper|fd/.*)$"))`;

const CUT_NETWORK = `(deny network-outbound (remote ip "*:*"))
(allow network-outbound (remote ip "localhost:*"))
(deny network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))`;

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
  return [
    BASE,
    ...rules.flatMap(clauses),
    ...onTheWay.map((path) => `(allow file-read-metadata (literal ${quoted(path)}))`),
    ...[...pinned(rules), ...reachable].map((path) => `(deny file-write-unlink (literal ${quoted(path)}))`),
    ...(openNetwork ? [] : [CUT_NETWORK]),
  ].join("\n");
}

/** Seatbelt cannot show one file in place of another: a stand-in's settings file is hidden, and its cache read-only. */
export function withoutStandIn({ path, access, standIn }: Rule): Rule {
  return { path, access: standIn ? (access === "read" ? "hide" : "read") : access };
}
