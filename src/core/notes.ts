// STATUS.md: pawl's evidence between two markers, and the agent's notes around them.
import type { Returned } from "./events.ts";
import { clip, oneLine } from "./text.ts";

const BEGIN = "<!-- pawl: evidence begins. pawl rewrites this part; keep your notes below it. -->";
const END = "<!-- pawl: evidence ends -->";
const NOTES_LIMIT = 4000;
/** A claim may be dressed as a heading, a list item or bold text. */
const CLAIM = /^[\s#>*_-]*(DONE[\s.!*_]*$|(?:BLOCKED|CHECK)[*_]*:[*_]*\s*(\S.*))/;

export function statusText(evidence: string, notes: string): string {
  return `${BEGIN}\n${evidence.replaceAll(END, "")}\n${END}\n\n${notes ? `${notes}\n` : ""}`;
}

export type Status = Pick<Returned, "claimedDone" | "blocked" | "proposedCheck"> & { notes: string };

/** The claims are taken out of the notes, so that none carries over to the next attempt. */
export function readStatus(text: string): Status {
  const end = text.indexOf(END);
  const own = end < 0 ? text : text.slice(0, Math.max(0, text.indexOf(BEGIN))) + text.slice(end + END.length);
  const status: Status = { notes: "", claimedDone: false };
  const kept = own.split(/\r?\n/).filter((line) => {
    const [, claim, rest] = CLAIM.exec(line) ?? [];
    if (claim?.startsWith("DONE")) status.claimedDone = true;
    if (rest && claim?.startsWith("BLOCKED")) status.blocked = oneLine(rest, 500);
    if (rest && claim?.startsWith("CHECK")) status.proposedCheck = rest.trim().replace(/^`(.*)`$/, "$1");
    return claim === undefined;
  });
  return { ...status, notes: clip(kept.join("\n").trim(), NOTES_LIMIT) };
}
