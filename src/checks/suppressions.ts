// Comments and attributes that tell a tool to look away.

const WORDS = [
  "@ts-(?:ignore|expect-error|nocheck)",
  `(?:es|ox|style)lint(?:-disable|-env|\\s+[\\w@/"'{-]+\\s*:)`,
  "(?:biome|prettier|oxfmt|deno-lint)-ignore",
  "(?:istanbul|c8|v8) ignore|node:coverage",
  "(?:(?:ruff|flake8)\\s*:\\s*)?noqa|ruff\\s*:\\s*(?:disable|ignore|file-ignore)",
  "(?:type|pyright|ty)\\s*:\\s*ignore|mypy *:|pylint *: *(?:disable|skip)|pragma *: *no cover|(?:fmt|isort) *: *(?:off|skip|skip_file)",
  "nolint|lint:(?:file-)?ignore|nosec|shellcheck disable|rubocop:disable",
].join("|");

const SUPPRESSION = new RegExp(
  [
    String.raw`/\*[\s*/]*(?:${WORDS}|globals?\s|exported\s)[\s\S]*?\*/`,
    // TypeScript also heeds the last line of a longer comment.
    String.raw`@(?<=^[ \t*/]*@)ts-(?:ignore|expect-error)(?=.*\*/)`,
    String.raw`(?://+|#)[^\S\r\n]*(?:${WORDS}).*`,
    String.raw`#\s*!?\s*\[\s*(?:cfg_attr\s*\([^\]]*)?(?:allow|expect|warn)\s*\([^\]]*\]|#\[rustfmt::skip\]`,
    String.raw`@(?:\w+\.)?no_type_check\b|@SuppressWarnings\([^)]*\)`,
  ].join("|"),
  "gim",
);
const CLOSER = /lint-enable|ruff *: *enable|(?:fmt|isort) *: *on\b/g;
/** Lines by which a file asks to be checked, so that losing one suppresses findings. */
const OPT_IN = /^(?:\/\/ *@ts-check\b|#!\[(?:deny|forbid|warn)\([^\]]*\]|# *mypy: *(?:strict|disallow).*)/gm;
const MARK = "\uFFFF";

/**
 * A suppression is known by the code that it guards, so that moving it to another line counts as adding one.
 * One that reaches further is known by its words, after a space.
 */
function spot(text: string, at: number, comment: string): string {
  const before = text.slice(text.lastIndexOf("\n", at) + 1, at).trim();
  const after = /\S.*/.exec(text.slice(at + comment.length, at + comment.length + 500))?.[0].trim();
  const isWide = !before && /nocheck|^#!|^# *(ruff|mypy|flake8)|lint-disable(?!-)/.test(comment);
  return isWide ? ` ${comment.trim()}` : `${comment.trim()} ${before || after}`;
}

const reachesFar = (place: string): boolean => place.startsWith(" ");
const spotsIn = (text: string): string[] => Array.from(text.matchAll(SUPPRESSION), (it) => spot(text, it.index, it[0]));

/** The suppressions of single lines that have left their files. They are not new in the file that their line moved to. */
export function departedSpots(edits: readonly { old?: string; now?: string }[]): Set<string> {
  const departed = edits.flatMap(({ old = "", now = "" }) => {
    const kept = new Set(spotsIn(now));
    return spotsIn(old).filter((it) => !reachesFar(it) && !kept.has(it));
  });
  return new Set(departed);
}

/** `now` without the suppressions that `old` does not have in the same spot, and those suppressions. */
export function withoutNewSuppressions(
  old: string,
  now: string,
  moved?: ReadonlySet<string>,
): { text: string; found: string[] } {
  const closers = (text: string): number => text.match(CLOSER)?.length ?? 0;
  const unclosed = (text: string): number => spotsIn(text).filter(reachesFar).length - closers(text);
  const widened = closers(now) < closers(old) && unclosed(now) > unclosed(old);
  const known = spotsIn(old).filter((it) => !(widened && reachesFar(it)));
  const found: string[] = [];
  const marked = now.replaceAll(SUPPRESSION, (comment, at: number) => {
    const place = spot(now, at, comment);
    const index = known.indexOf(place);
    if (index >= 0) known.splice(index, 1);
    if (index >= 0 || moved?.has(place)) return comment;
    found.push(comment.trim());
    return MARK;
  });
  const text = found.length > 0 ? marked.replaceAll(/^[ \t]*\uFFFF\r?\n|[ \t]*\uFFFF/gm, "") : now;
  const kept = new Set(now.match(OPT_IN));
  const lost = (now ? (old.match(OPT_IN) ?? []) : []).filter((line) => !kept.has(line));
  const restored = text.replace(/^(#!\/.*\n)?/, (first) => first + lost.map((line) => `${line}\n`).join(""));
  return { text: restored, found: [...found, ...lost.map((line) => `no more ${line}`)] };
}
