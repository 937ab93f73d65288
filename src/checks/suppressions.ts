// Comments and attributes that tell a tool to look away.

const WORDS = [
  "@ts-(?:ignore|expect-error|nocheck)",
  '(?:es|ox|style)lint(?:-disable|-env|\\s+[\\w@/"-]+ *:)',
  "(?:biome|prettier|oxfmt|deno-lint)-ignore",
  "(?:istanbul|c8|v8) ignore|node:coverage",
  "(?:(?:ruff|flake8) *: *)?noqa|ruff *: *(?:disable|ignore|file-ignore)",
  "(?:type|pyright|ty) *: *ignore|mypy *:|pylint *: *(?:disable|skip)|pragma *: *no cover|(?:fmt|isort) *: *(?:off|skip)",
  "nolint|lint:(?:file-)?ignore|nosec|shellcheck disable|rubocop:disable",
].join("|");

const SUPPRESSION = new RegExp(
  [
    String.raw`/\*[\s*]*(?:${WORDS}|globals? |exported )[\s\S]{0,2000}?\*/`,
    String.raw`(?://+|#)[ \t]*(?:${WORDS}).*`,
    String.raw`#!?\[(?:cfg_attr\([^\]]*)?(?:allow|expect)\([^\]]*\]|#\[rustfmt::skip\]`,
    String.raw`@(?:typing\.)?no_type_check\b|@SuppressWarnings\([^)]*\)`,
  ].join("|"),
  "gi",
);

/** A suppression is known by the code that it guards, so that moving it to another line counts as adding one. */
function spot(text: string, at: number, comment: string): string {
  const before = text.slice(text.lastIndexOf("\n", at) + 1, at).trim();
  const after = /\S.*/.exec(text.slice(at + comment.length, at + comment.length + 500))?.[0].trim();
  const wholeFile = !before && /nocheck|^#!|^# *(ruff|mypy|flake8)|lint-disable(?!-)/.test(comment);
  return `${comment.trim()} ${wholeFile ? "" : before || after}`;
}

/** `now` without the suppressions that `old` does not have in the same spot, and those suppressions. */
export function withoutNewSuppressions(old: string, now: string): { text: string; found: string[] } {
  const known = Array.from(old.matchAll(SUPPRESSION), (match) => spot(old, match.index, match[0]));
  const found: string[] = [];
  const marked = now.replaceAll(SUPPRESSION, (comment, at: number) => {
    const index = known.indexOf(spot(now, at, comment));
    if (index >= 0) known.splice(index, 1);
    else found.push(comment.trim());
    return index >= 0 ? comment : "\0";
  });
  return { text: found.length > 0 ? marked.replaceAll(/^[ \t]*\0\r?\n|[ \t]*\0/gm, "") : now, found };
}
