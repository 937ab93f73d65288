// C, C++ and Objective-C.
import { inCache } from "../common/folders.ts";
import { named } from "../common/patterns.ts";
import type { Stack } from "../stack.ts";
import { detect } from "./detect.ts";
import { manifests } from "./manifests.ts";
import { output } from "./output.ts";

export const c: Stack = {
  files: {
    settings: named(
      /CMakeLists\.txt|[^/]+\.cmake|CMake(User)?Presets\.json/,
      /meson\.(build|options)|meson_options\.txt|configure\.ac|Makefile\.(am|in)|SConstruct/,
      /\.clang-(tidy|format)/,
    ),
    tests: named(/[^/]+(_unittest|Tests?)\.(c|cc|cpp|cxx)/),
    activeAmongTests: /\.(c|h|cc|cpp|cxx|hpp|hh)$/,
    caches: /CMakeFiles|CMakeCache\.txt/,
    cacheMarks: /CMakeCache\.txt/,
  },
  manifests,
  suppressions: {
    words: /cppcheck-suppress|clang-format off/,
    forms: /#[ \t]*pragma[ \t]+(?:(?:GCC|clang)[ \t]+diagnostic[ \t]+(?:ignored|warning)|GCC[ \t]+system_header).*/,
    wide: /pragma|clang-format off|NOLINTBEGIN/,
    closers: /diagnostic pop|clang-format on|NOLINTEND/,
  },
  syntax: [
    {
      files: /\.(c|h|cc|cpp|cxx|hpp|hh|cu|m|mm)$/,
      keywords: `auto bool break case catch char class const constexpr continue default delete do double else enum extern
        false float for goto if inline int long namespace new nullptr operator private protected public return short
        signed sizeof static struct switch template this throw true try typedef typename union unsigned using virtual
        void volatile while`,
      imports: /#[ \t]*(?:include|import)[ \t]*(?:<[^>\n]*>|"[^"\n]*")/,
    },
  ],
  commands: {
    runsTests: ({ name }) => name === "ctest",
    toolchains: /meson/,
    isUnfit: ({ name, args }) => name === "clang-format" && args.includes("-i"),
    statics: /clang-(format|tidy)|cc|gcc|[cg]\+\+|clang/,
    withOtherShortOptions: /cc|gcc|[cg]\+\+|clang/,
  },
  output,
  marks: named(/CMakeLists\.txt|meson\.build/),
  detect,
  caches: (env) => [{ programs: ["ccache"], shared: [env.CCACHE_DIR, inCache("ccache")] }],
};
