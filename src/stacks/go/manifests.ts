import type { Manifest } from "../stack.ts";

const REQUIRE = /^[ \t]*require\b[ \t]*(?:\(([^)]*)\)|(.*))/gm;

/** The version of each module that a go.mod requires. */
function requirementsIn(text: string): Map<string, string> {
  const directives = [...text.replaceAll(/\/\/.*/g, "").matchAll(REQUIRE)];
  const lines = directives.flatMap(([, block, single]) => (block ?? single ?? "").split("\n"));
  const pairs = lines.map((line) => line.replaceAll('"', "").trim().split(/\s+/));
  return new Map(pairs.flatMap(([module, version]) => (module && version ? [[module, version]] : [])));
}

function withLines(text: string, lines: readonly string[]): string {
  return lines.length === 0 ? text : `${[text.trimEnd(), ...lines].join("\n").trimStart()}\n`;
}

const linesOf = (text: string): string[] => text.split(/\r?\n/).filter(Boolean);

export const manifests: Manifest[] = [
  {
    name: "go.mod",
    withFrozenDependencies(frozen, now) {
      const kept = requirementsIn(now);
      const dropped = [...requirementsIn(frozen)].filter(([module]) => !kept.has(module));
      return withLines(
        now,
        dropped.map(([module, version]) => `require ${module} ${version}`),
      );
    },
  },
  {
    name: "go.sum",
    isLock: true,
    withFrozenDependencies(frozen, now) {
      const kept = new Set(linesOf(now));
      const dropped = linesOf(frozen).filter((line) => !kept.has(line));
      return withLines(now, dropped);
    },
  },
];
