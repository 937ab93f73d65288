// How each family of languages declares a local. What other files can name is left out: exports, fields, functions.
import type { Language } from "./languages.ts";
import { declares, type Group, oneOf, type Place } from "./outline.ts";
import { INDENT, isName } from "./tokens.ts";

/** The first and last token over which a name is a local. */
export type Span = readonly [start: number, end: number];

interface Site extends Place {
  at: number;
  /** The token this far from the name, or "". */
  near: (distance: number) => string;
  /** The first token of its statement, and those on either side of its brackets. */
  head: string;
  owner: string;
  follower: string;
  exported: boolean;
  /** From its brackets to the end of their statement for round ones, else its block. */
  scope: Span;
}

const PRIMITIVES = "int long short char float double bool boolean byte string void auto unsigned signed var final";
const isPrimitive = oneOf(PRIMITIVES);
export const isReserved = oneOf(`${PRIMITIVES} number any unknown never undefined null nil true false this self super
  const let mut in of if for while switch return new await async yield typeof case default else func function chan struct`);
const isPublic = oneOf("export pub declare extern import from global nonlocal");
const endsParameter = oneOf(", ) : = ?");
const isLower = (name: string): boolean => /^[a-z_$]/.test(name);
const isRound = ({ opener }: Group): boolean => opener === "(";
const inType = (group?: Group): boolean => group?.of === "type" && (group.opener === "{" || group.opener === INDENT);
const hasBody = ({ owner, follower }: Site): boolean =>
  isName(owner) && !isReserved(owner) && /^(?:\{|throws|const)$/.test(follower);

/** Whether the name starts an item in round brackets. */
function startsItem({ near, group }: Site): boolean {
  const opens = (token: string): boolean => token === "(" || token === ",";
  return (
    isRound(group) &&
    isLower(near(0)) &&
    (opens(near(-1)) || (/^(?:\*\*?|\.\.\.|mut)$/.test(near(-1)) && opens(near(-2))))
  );
}

/** `let a`, `for a` and `let [a, b]`. */
function byKeyword({ listed, near, group, scope, exported, reach, at }: Site): Span | undefined {
  if (!listed || exported || inType(group) || /^(?:\(|\.|::)$/.test(near(1))) return undefined;
  if (near(-1) === "for") return [at, reach];
  return declares(near(-1)) || !group.parent || group.opener === "{" ? scope : [group.start, group.parent.end];
}

function javascript(site: Site): Span | undefined {
  const { near, group, scope, head, owner, follower } = site;
  if (near(1) === "=>" && near(-1) !== ":") return [site.at, site.reach];
  const typedArrow = follower === ":" && (/^(?:=|async|\()$/.test(owner) || inType(group.parent));
  const parameters = group.of === "function" || follower === "=>" || typedArrow || hasBody(site);
  if (parameters && startsItem(site) && endsParameter(near(1))) return scope;
  const further = near(-1) === "," && near(1) === "=" && declares(head);
  return further || (near(-1) === "function" && !site.exported) ? scope : byKeyword(site);
}

/** Python and Ruby, where an assignment makes a variable of the whole function. */
function assigned(site: Site): Span | undefined {
  const { near, group, scope, exported, at, statement } = site;
  const home: Span = [group.home?.start ?? 0, group.home?.body.end ?? Infinity];
  if (group.of === "function" && startsItem(site) && endsParameter(near(1)))
    return site.follower === ";" ? home : scope;
  if (exported || inType(group) || !isLower(near(0))) return undefined;
  const inBlock = group.opener === INDENT || !group.parent;
  if (site.listed)
    return inBlock ? home : [group.start, (group.opener === "(" && near(1) === "," ? group.parent : group)?.end ?? at];
  const first = at === statement && (near(1) === "=" || (/^[,:]$/.test(near(1)) && near(3) === "="));
  const second = at === statement + 2 && near(-1) === "," && near(1) === "=";
  const helper = near(-1) === "def" && (near(0).startsWith("_") || group.home);
  const blockParameter = near(-1) === "|" && /^(?:do|\{)$/.test(near(-2));
  return (inBlock && (first || second)) || near(-1) === "as" || near(1) === ":=" || helper || blockParameter
    ? home
    : undefined;
}

function go(site: Site): Span | undefined {
  const { near, group, scope } = site;
  // In `func(a, b int)` the names are followed by a type in the end. In `func(a, b)` they are types themselves.
  let last = 0;
  while (near(last + 1) === "," && last < 20) last += 2;
  if (group.of === "function" && startsItem(site) && near(-1) !== "*")
    return /^[,.)]$/.test(near(last + 1)) ? undefined : scope;
  return group.parent && (near(last + 1) === ":=" || declares(near(-1))) ? scope : undefined;
}

/** Rust, Kotlin, Swift and Scala. */
function keyword(site: Site): Span | undefined {
  const { near, group } = site;
  if (group.of === "function" && startsItem(site) && near(1) === ":") return site.scope;
  if (near(-1) === "|" && /^(?:[(,=]|move)$/.test(near(-2)) && isLower(near(0))) return [site.at, site.reach];
  return group.parent && group.of !== "type" && isLower(near(0)) ? byKeyword(site) : undefined;
}

/** C and its heirs, where a type comes before the name. */
function typed(site: Site): Span | undefined {
  const { near, group } = site;
  if (!group.parent || group.of === "type" || !isLower(near(0)) || !/^[=;,):[]$/.test(near(1))) return undefined;
  const isType = isPrimitive(near(-1)) || /^[A-Z]\w*$|_t$/.test(near(-1));
  const derived = /^[*&>\]]$/.test(near(-1)) && /^[\w[]/.test(near(-2)) && (near(1) === "=" || hasBody(site));
  return isType || derived ? site.scope : undefined;
}

/** PHP. */
function sigil(site: Site): Span | undefined {
  const { near, group, scope } = site;
  if (!/^\$(?!this$)[a-z]/.test(near(0)) || !group.parent || inType(group)) return undefined;
  if (isRound(group) && group.of === "function")
    return /^(?:public|private|protected)$/.test(site.head) ? undefined : scope;
  return near(1) === "=" || near(-1) === "as" ? scope : undefined;
}

const FAMILIES = { javascript, assigned, go, keyword, typed, sigil };

/** The span of the local that the name at `at` declares, if it declares one. */
export function declaration(
  family: NonNullable<Language["locals"]>,
  tokens: readonly string[],
  places: readonly Place[],
  at: number,
): Span | undefined {
  const place = places[at] as Place;
  const { start, end, opener } = place.group;
  return FAMILIES[family]({
    group: place.group,
    statement: place.statement,
    reach: place.reach,
    listed: place.listed,
    at,
    near: (distance) => tokens[at + distance] ?? "",
    head: tokens[place.statement] ?? "",
    exported: isPublic(tokens[(opener === "[" ? (places[start] ?? place) : place).statement]),
    owner: tokens[start - 1] ?? "",
    follower: tokens[end + 1] ?? "",
    scope: [start, opener === "(" ? (places[start]?.reach ?? end) : end],
  });
}
