// The parser says what is code, comment or heading. Boxes are then read line by line, because people also write
// them where Markdown sees no list item: with no bullet, in a heading, or right below <details>.
import markdownIt from "markdown-it";
import { Refusal } from "../../core/errors.ts";
import { allOf, type Entry, priorityOf } from "./entry.ts";

const BOX = /^([\s>]*(?:(?:[-*+•]|\d+[.)]|#{1,6})\s*)?\[)( ?[xX✓✔✅] ?|[\s~/>!?-]?)\](?![([:])(\*(?!\S))?\s*(.*)$/u;
const ID = String.raw`(?:[A-Z]{1,8}[-_]?|#)?\d+(?:[.-]\d+)*[a-z]?`;
const LEADING_ID = new RegExp(String.raw`^[*_[\x60]*(?:Task )?(${ID})([*_\]\x60:.)]*)\s+(?:[-–—:]\s+)?(?=\S)`);
const NEEDS =
  /(^[\s>*_+-]*|[([]\s*)?\b(?:depends[ _-]?on|blocked[ _-]?by|(?:dependencies|after|requires)(?=[*_]*:))[*_: ]+([^()\n]*)/gi;
const NAMED = new RegExp(String.raw`^[\s,&*\x60[\]]*(?:and )?(?:tasks? )?(?:"([^"]+)"|(${ID})\b)`, "i");
const CHECK = /(?:^[\s>+-]*|[(,;.—–-] ?|\s)[*_]*check[*_]*:[*_]* *(`+)(.+?)\1(?!`)(?= *(?:$|[).,;(]))/gi;
const OPTIONAL_HEADING =
  /^[^\p{L}]*(?:(?:phase|step) \w+\W+)?(?:optional|future|nice[ -]to[ -]haves?|stretch|someday|later|deferred|out of scope)(?: (?:tasks|work|goals|items|ideas|features|enhancements|improvements|extras|considerations))?[^\p{L}]*(?:$|[(/:&–—-]|and )|\((?:optional|nice[ -]to[ -]have|future)\)/iu;
const OPTIONAL_BOX = /[([]optional[)\]]|^[*_]*optional[*_]*:/i;
const PRIORITY = /\bpriority[*_: ]+(\w+)|\b(\w+)[ -]priority\b|(?:^|[([])(P\d)\b/i;
/** Numbered stages are meant to be worked in the order written, whatever priorities they mention. */
const STAGE = /^\W*(?:phase|step|stage|sprint|milestone|week) \d/i;

interface Line {
  text: string;
  offset: number;
  code?: boolean;
  /** A heading's depth. */
  depth?: number;
}

/** The lines, with comments blanked out. */
function linesOf(path: string, source: string): Line[] {
  let offset = 0;
  const lines = source.split(/(?<=\n|\r(?!\n))/).map((text): Line => {
    offset += text.length;
    return { text: text.trimEnd(), offset: offset - text.length };
  });
  const unclosed = (what: string, index: number): Refusal =>
    new Refusal(`${path}:${index + 1}: this ${what} is never closed, so the file looks half written. Close it.`);
  const parser = markdownIt({ html: true }).disable("inline");
  for (const { type, tag, map, markup } of parser.parse(source, {})) {
    const [start, end] = map ?? [0, 0];
    const first = lines[start];
    // A box above a rule of dashes is not a heading, whatever Markdown makes of it.
    if (type === "heading_open" && first && (markup.startsWith("#") || !BOX.test(first.text)))
      first.depth = Number(tag[1]);
    if (type !== "fence" && type !== "code_block") continue;
    for (const line of lines.slice(start, end)) line.code = true;
    const closed = end - start > 1 && lines[end - 1]?.text.endsWith(markup);
    if (type === "fence" && !closed && end >= lines.length) throw unclosed("code block", start);
  }
  let opened: number | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.code && opened === undefined) continue;
    const carried = opened === undefined ? "" : "<!--";
    const blanked = (carried + line.text).replaceAll(/`[^`]*`|<!--[^]*?(?:-->|$)/g, (part, at: number) => {
      if (part.startsWith("`")) return part;
      opened = part.endsWith("-->") ? undefined : carried && at === 0 ? opened : index;
      return " ".repeat(part.length);
    });
    line.text = blanked.slice(carried.length).trimEnd();
  }
  if (opened !== undefined) throw unclosed("comment", opened);
  return lines;
}

function priorityIn(text: string): number | undefined {
  return PRIORITY.exec(text)
    ?.slice(1)
    .map(priorityOf)
    .find((level) => level !== undefined);
}

function needsIn(line: string): Entry["needs"] {
  return [...line.matchAll(NEEDS)].flatMap(([, label, clause = ""]) => {
    const names: string[] = [];
    let rest = clause;
    for (let match; (match = NAMED.exec(rest)); rest = rest.slice(match[0].length))
      names.push(match[1] ?? match[2] ?? "");
    if (names.length === 0) return label === undefined ? [] : [{ name: clause, certain: false }];
    // "depends on 3 things" and "depends on S3 being up" are prose.
    const whole = !/^[\s*\x60\]]*[\p{L}\p{N}]/u.test(rest);
    return names.flatMap((name) => (whole || /\D/.test(name) ? [{ name, certain: whole }] : []));
  });
}

interface Open {
  entry: Entry;
  /** Lines indented further belong to it. Negative for a heading, which takes all until the next of its depth. */
  indent: number;
  lines: string[];
  checks: string[];
}

export function markdownEntries(path: string, source: string): Entry[] {
  const all: Open[] = [];
  let open: Open[] = [];
  let headings: { depth: number; title: string }[] = [];
  let afterBlank = false;
  for (const [index, { text, offset, code, depth }] of linesOf(path, source).entries()) {
    const box = code ? null : BOX.exec(text);
    if (!code && (/^\s*[-*+] \[[ xX]?$|^(?:<{7}|>{7}) /.test(text) || box?.[4] === "")) {
      throw new Refusal(`${path}:${index + 1}: "${text.trim()}" looks half written. Finish the line or remove it.`);
    }
    const indent = depth ? depth - 7 : (/^[\s>]*/.exec(text)?.[0] ?? "").replaceAll("\t", "    ").length;
    const runsOn = !box && !depth && !afterBlank && !code && !/^[\s>]*(?:[-*+<|]|\d+[.)])/.test(text);
    if (text && !runsOn) open = open.filter((item) => item.indent < indent);
    afterBlank = !text;
    if (depth) headings = headings.filter((heading) => heading.depth < depth);
    if (depth && !box) headings.push({ depth, title: text.replace(/^[\s#]+/, "") });
    if (box) {
      const [, lead = "", mark = "", star, words = ""] = box;
      const [prefix = "", id, punctuation] = LEADING_ID.exec(words) ?? [];
      const named = id !== undefined && (/\D/.test(id) || punctuation !== "");
      const parent = open.at(-1)?.entry;
      const sections = headings.map(({ title }) => title);
      const ranked = sections.some((title) => STAGE.test(title)) ? [] : sections.map(priorityIn);
      const start = offset + lead.length;
      const entry: Entry = {
        id: named ? id : undefined,
        title:
          (named ? words.slice(prefix.length) : words)
            .replace(CHECK, "")
            .replace(/ *\)$/, (end) => end)
            .trim() || words,
        text: [...sections, ...open.map((item) => item.entry.title)].join(" > "),
        done: /[x✓✔✅]/i.test(mark),
        optional:
          !!star ||
          !!parent?.optional ||
          OPTIONAL_BOX.test(words) ||
          sections.some((title) => OPTIONAL_HEADING.test(title)),
        priority: parent?.priority ?? ranked.findLast((level) => level !== undefined),
        parent,
        needs: [],
        tick: () => ({ start, end: start + mark.length, replacement: "x" }),
      };
      open.push({ entry, indent, lines: [], checks: [] });
      all.push(...open.slice(-1));
    }
    const own = open.at(-1);
    for (const item of open) {
      const margin = Math.min(Math.max(0, item.indent), text.search(/[^\s>]|$/));
      item.lines.push(box && item === own ? (box[4] ?? "") : text.slice(margin));
    }
    if (!own || code) continue;
    const said = box?.[4] ?? text;
    own.checks.push(...[...said.matchAll(CHECK)].map((match) => (match[2] ?? "").trim()));
    own.entry.needs.push(...needsIn(said.replace(CHECK, "")));
    const label = /[([][^()[\]]{1,30}[)\]]|^[\s*_+-]*(?:priority[*_]*:.*|P\d\b)/gi;
    for (const part of said.match(label) ?? [])
      own.entry.priority = priorityIn(part.replace(/^[\s*_+-]+/, "")) ?? own.entry.priority;
  }
  if (all.length === 0) {
    throw new Refusal(
      `Found no tasks in ${path}: it has no checkbox outside code and comments. Write each task as "- [ ] what to do".`,
    );
  }
  return all.map(({ entry, lines, checks }) => {
    const text = `${entry.text && `Under: ${entry.text}\n\n`}${lines.join("\n").trimEnd()}`;
    return Object.assign(entry, { text, check: allOf(checks) });
  });
}
