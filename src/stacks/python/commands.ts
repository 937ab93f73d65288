import type { Commands } from "../stack.ts";

export const commands: Commands = {
  unlock: [
    [/\b(uv sync\b[^&|;]*) --(?:frozen|locked)\b/g, "$1"],
    [/(?<![\w/])poetry (?:install|sync)\b/g, "poetry lock --no-interaction && $&"],
  ],
};
