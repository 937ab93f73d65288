import { inHome } from "./common/folders.ts";
import { named } from "./common/patterns.ts";
import type { Stack } from "./stack.ts";

export const ruby: Stack = {
  files: {
    settings: named(/Rakefile|\.rspec|\.rubocop\.yml/),
    setUp: named(/Gemfile(\.lock)?/),
    swaying: /\.rb$/,
  },
  syntax: [
    {
      files: /\.(rb|rake)$/,
      keywords: `alias and begin break case class def do else elsif end ensure false for if in module next nil not or redo
        rescue retry return self super then true undef unless until when while yield`,
      imports: /require(?:_relative)?[ \t(]*["'][^"'\n]*["']\)?/,
    },
  ],
  suppressions: { words: /rubocop:disable/ },
  commands: { wrappers: [{ start: /^bundle exec / }], interpreters: /ruby/, runners: /rspec/ },
  output: { scriptHosts: /ruby/, unconfigured: /Could not locate Gemfile|No Rakefile found/ },
  caches: () => [{ programs: ["bundle"], shared: [inHome(".bundle/cache")] }],
};
