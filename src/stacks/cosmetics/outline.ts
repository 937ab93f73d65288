// The little structure that naming needs, read from brackets and a few keywords.
import { CLOSERS, INDENT, isName, OPENERS } from "./tokens.ts";

export function oneOf(words: string): (token?: string) => boolean {
  const set = new Set<string | undefined>(words.split(/\s+/));
  return (token) => set.has(token);
}

export const declares = oneOf("const let var val mut");
export const selects = oneOf(". ?. :: @ #");
const startsFunction = oneOf("function def fn func fun");
const startsType = oneOf("class struct interface enum union object impl trait record namespace extension");

/** A pair of brackets, an indented block or the file. */
export interface Group {
  opener: string;
  start: number;
  end: number;
  parent?: Group;
  /** What the statement around it declares. */
  of?: "function" | "type";
  /** The indented function around it: where its statement starts, and its body. */
  home?: { start: number; body: Group };
}

export interface Place {
  group: Group;
  /** Where its statement starts and ends. A block that follows counts as part of the statement. */
  statement: number;
  reach: number;
  /** Whether it stands in the list of names after `for`, `lambda`, `let` or the like. */
  listed: boolean;
}

const isBlock = (opener = ""): boolean => opener === "{" || opener === INDENT;

export function outline(tokens: readonly string[]): Place[] {
  let group: Group = { opener: "", start: 0, end: tokens.length };
  let reading: { statement: number; of?: Group["of"] } = { statement: 0 };
  const outer: (typeof reading)[] = [];
  let listed = false;
  const places = tokens.map((token, at): Place => {
    const previous = tokens[at - 1];
    const goesOn = listed && (isName(token) ? !isName(previous) : /^[,([*]$/.test(token));
    listed = goesOn || previous === "for" || previous === "lambda" || declares(previous);
    const place = { group, statement: reading.statement, reach: at, listed };
    if (OPENERS.has(token)) {
      group = { opener: token, start: at, end: tokens.length, parent: group, of: reading.of, home: group.home };
      if (reading.of === "function" && token === INDENT) group.home = { start: reading.statement, body: group };
      outer.push(reading);
      reading = { statement: at + 1 };
    } else if (CLOSERS.has(token) && group.parent) {
      const around = outer.pop();
      reading = around && !isBlock(group.opener) ? around : { statement: at + 1 };
      group.end = at;
      group = group.parent;
    } else if (token === ";") reading = { statement: at + 1 };
    else if (startsFunction(token) && !selects(previous)) reading.of = "function";
    else if (startsType(token) && isName(tokens[at + 1])) reading.of ??= "type";
    return place;
  });
  for (let at = tokens.length - 1; at >= 0; at--) {
    const [token = "", place] = [tokens[at], places[at]];
    if (!place || token === ";" || CLOSERS.has(token)) continue;
    const end = OPENERS.has(token) ? (places[at + 1]?.group.end ?? at) : at;
    place.reach = isBlock(token) ? end : (places[end + 1]?.reach ?? tokens.length);
  }
  return places;
}
