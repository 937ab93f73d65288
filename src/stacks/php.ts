import { inCache } from "./common/folders.ts";
import { named } from "./common/patterns.ts";
import type { Stack } from "./stack.ts";

export const php: Stack = {
  files: {
    settings: named(/composer\.json/, /(phpunit|psalm|\.?phpcs)\.xml(\.dist)?/, /phpstan[\w.-]*\.neon(\.dist)?/),
    setUp: named(/composer\.(json|lock)/),
    tests: named(/[^/]+Tests?\.php/),
    swaying: /\.php$/,
  },
  syntax: [
    {
      files: /\.php$/,
      keywords: `abstract array as break case catch class const continue default do echo else elseif extends false final
        finally fn for foreach function if implements instanceof interface match namespace new null private protected
        public return static switch throw trait true try use while yield`,
      imports: /(?:use|namespace)[ \t]+[\w\\ ,]+(?:\{[\w\\\s,]*\})?;|(?:require|include)(?:_once)?\b[^;\n]*;/,
    },
  ],
  commands: { interpreters: /php/, runners: /phpunit/ },
  output: { unconfigured: /Composer could not find a composer\.json file/ },
  caches: () => [{ programs: ["composer"], shared: [inCache("composer")] }],
};
