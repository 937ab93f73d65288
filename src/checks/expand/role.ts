// Whether a file that a check executes is part of the check, or the product that the check tries out.
import { basename, dirname, relative } from "node:path";
import { gather } from "../../stacks/list.ts";
import type { Use } from "./shell.ts";

const TEST_NAME = /(^|[^a-z])((run|self|unit|smoke)?tests?|specs?|e2e)([^a-z]|$)|^(check|verify)\.\w+$/i;
const CHECK_NAME =
  /(^|[^a-z])(checks?|verify|validate|lint|ci|smoke|assert\w*|accept\w*|grader?|judge|gate|coverage|measure)([^a-z]|$)/i;
const CHECK_FOLDER = /(^|\/)(_*tests?_*|specs?|e2e|checks?|\.?ci|\.github)(\/|$)/;
const TOOL_FOLDER = /(^|\/)(scripts?|tools?|hack|tasks|bench\w*)(\/|$)/;
const PRODUCT_FOLDER = /(^|\/)(src|lib|app|cmd|pkg|internal|dist|out|target|examples?)(\/|$)/;
const PRODUCT_NAME = /^(_*main_*|app|index|cli|server|program|solution|manage)(\.\w+)?$/i;

/**
 * Names and folders decide where they can. Otherwise a file whose exit status is the answer belongs to the check,
 * and one whose output is examined, or that a script feeds with data, is the product.
 */
export function definesCheck(path: string, top: string, use: Use & { inScript: boolean; fed: boolean }): boolean {
  const name = basename(path).replaceAll(/(?<=[a-z])(?=[A-Z])/g, "-");
  const folder = relative(top, dirname(path));
  if (CHECK_FOLDER.test(folder) || TEST_NAME.test(name)) return true;
  if (gather(({ commands }) => commands?.isEntryPoint?.(path)).includes(true)) return false;
  if (TOOL_FOLDER.test(folder)) return CHECK_NAME.test(name) || !(use.inScript && use.consumed);
  if (PRODUCT_FOLDER.test(folder) || PRODUCT_NAME.test(name)) return false;
  return CHECK_NAME.test(name) || !(basename(folder) === "bin" || use.consumed || (use.inScript && use.fed));
}
