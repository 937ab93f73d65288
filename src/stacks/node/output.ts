import { anyOf } from "../shared/patterns.ts";
import type { Output } from "../stack.ts";

export const output: Output = {
  unconfigured: anyOf(
    /Could not read package\.json|Missing script: /,
    /ERR_PNPM_NO_(IMPORTER_MANIFEST_FOUND|PKG_MANIFEST|SCRIPT)/,
    /Couldn't find a package\.json file|error Command "[^"]+" not found/,
    /ESLint couldn't find (an eslint\.config|a configuration file)/,
    /Could not find a config file based on provided values/,
    /TS50(57|81): Cannot find a tsconfig\.json|TS5058: The specified path does not exist/,
    /TS6053: File '[^']*tsconfig[^'/]*\.json' not found/,
    // With no tsconfig.json, tsc prints its help. An excerpt keeps only the last line of that.
    /You can learn about all of the compiler options at /,
  ),
};
