import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { detect } from "../config/detect.ts";
import { remarkOn } from "../config/detect/unrun-tests.ts";
import type { Check } from "../core/settings.ts";
import { printable } from "../core/text.ts";
import { Repository } from "../git/repository.ts";
import { shipped, template } from "../system/package.ts";

/** A long command stays on one line, where it can be edited and copied to a shell. */
const toYaml = (value: unknown): string => stringify(value, { lineWidth: 0 });

/** Checks that run none of the tests are only offered, since a run would trust them once they are in the file. */
function toFillIn(checks: readonly Check[]): string {
  const offered = checks.length > 0 ? toYaml(checks).trimEnd().split("\n") : ["- npm test"];
  const what = checks.length > 0 ? "runs the tests. List the one that does" : "was detected. List at least one";
  return `# No check ${what}.\nchecks:\n${offered.map((line) => `  # ${line}\n`).join("")}`;
}

export async function init(cwd: string): Promise<number> {
  const { root } = await Repository.open(cwd);
  const { checks, setup, notices, unrun } = detect(realpathSync(cwd), root);
  const found = checks.length > 0 && unrun.length === 0 ? toYaml({ checks, setup }) : toFillIn(checks);
  const files = {
    "pawl.yaml": template("pawl.yaml").replace("{{detected}}\n", () => found),
    "PROMPT.md": readFileSync(shipped("PROMPT.md.example"), "utf8"),
  };
  for (const [name, text] of Object.entries(files)) {
    const existing = [name, name.replace(".yaml", ".yml")].find((it) => existsSync(join(cwd, it)));
    if (!existing) writeFileSync(join(cwd, name), text, { flag: "wx" });
    console.log(existing ? `Kept ${existing}, which is there already.` : `Wrote ${name}.`);
  }
  const remark = remarkOn({ files: unrun, given: [], dir: cwd });
  for (const text of remark ? [...notices, remark.text] : notices) console.log(printable(text));
  console.log("Write your goal in PROMPT.md, try the checks with `pawl check`, then start with `pawl run`.");
  return 0;
}
