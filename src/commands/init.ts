import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { detect } from "../config/detect.ts";
import { Repository } from "../git/repository.ts";
import { shipped, template } from "../system/package.ts";

export async function init(cwd: string): Promise<number> {
  const { root } = await Repository.open(cwd);
  const { checks, setup } = detect(realpathSync(cwd), root);
  const found =
    checks.length > 0
      ? stringify({ checks, setup })
      : "# No check was detected. List at least one.\nchecks:\n  # - npm test\n";
  const files = {
    "pawl.yaml": template("pawl.yaml").replace("{{detected}}\n", () => found),
    "PROMPT.md": readFileSync(shipped("PROMPT.md.example"), "utf8"),
  };
  for (const [name, text] of Object.entries(files)) {
    const existing = [name, name.replace(".yaml", ".yml")].find((it) => existsSync(join(cwd, it)));
    if (!existing) writeFileSync(join(cwd, name), text, { flag: "wx" });
    console.log(existing ? `Kept ${existing}, which is there already.` : `Wrote ${name}.`);
  }
  console.log("Write your goal in PROMPT.md, try the checks with `pawl check`, then start with `pawl run`.");
  return 0;
}
