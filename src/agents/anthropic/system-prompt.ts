// The system prompt: pawl's own words, the project's instructions and its skills. Nothing in it names the workspace
// or the time, so every attempt in one role shares one cached prefix.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import * as z from "zod";
import type { Job } from "../../core/agent.ts";
import { clip, oneLine } from "../../core/text.ts";
import { isWithin, readText } from "../../system/files.ts";
import { frontMatter, instructionsOf, type Part } from "./instructions.ts";
import { WORDING } from "./wording.ts";

const SKILL_FOLDERS = [".agents/skills", ".claude/skills"];
const LONGEST_SKILL_LIST = 8000;

export function systemPrompt(
  root: string,
  cwd: string,
  role: Job["role"] = "work",
  mayRead: (path: string) => boolean = () => true,
): Part[] {
  /** A link out of the workspace could lead to a file that the agent may not read. */
  const read = (path: string): string | undefined => {
    const text = existsSync(path) && isWithin(realpathSync(root), realpathSync(path)) ? readText(path) : undefined;
    return text?.trim() && mayRead(path) ? text : undefined;
  };
  const folders = foldersDown(root, cwd);

  const skills = new Map<string, string>();
  for (const folder of folders.flatMap((each) => SKILL_FOLDERS.map((name) => join(each, name)))) {
    if (!existsSync(`${folder}/`)) continue;
    for (const name of readdirSync(folder)) {
      const path = join(folder, name, "SKILL.md");
      const text = read(path);
      if (text) skills.set(name, `- ${relative(cwd, path)}: ${descriptionOf(text)}`);
    }
  }
  const list = clip([WORDING.skills, ...[...skills.values()].sort()].join("\n"), LONGEST_SKILL_LIST);

  return [
    { part: "system prompt", text: WORDING.system.replace("{{role}}", WORDING.roles[role]) },
    ...instructionsOf(folders, cwd, read),
    ...(skills.size > 0 ? [{ part: "skills", text: list }] : []),
  ];
}

function foldersDown(root: string, folder: string): string[] {
  return relative(root, folder) === "" ? [folder] : [...foldersDown(root, dirname(folder)), folder];
}

function descriptionOf(skill: string): string {
  return oneLine(z.object({ description: z.string() }).safeParse(frontMatter(skill)).data?.description ?? "", 200);
}
