import type { Commands } from "../stack.ts";

export const commands: Commands = {
  unlock: [
    [/\bnpm (?:ci|clean-install)\b/g, "npm install --no-save"],
    [/\b(pnpm\b[^&|;]*) --frozen-lockfile\b/g, "$1 --no-frozen-lockfile"],
    [/\b(yarn\b[^&|;]*) --frozen-lockfile\b/g, "$1 --pure-lockfile"],
    [/\b(yarn\b[^&|;]*) --immutable(?![\w-])/g, "$1 --no-immutable"],
    [/\b(bun\b[^&|;]*) --frozen-lockfile\b/g, "$1 --no-save"],
    [/\bbun ci\b/g, "bun install --no-save"],
    // Where CI is set, pnpm freezes the lock file unasked.
    [/\bpnpm (?:install|i)\b(?![^&|;]*--no-frozen-lockfile)/g, "$& --no-frozen-lockfile"],
  ],
};
