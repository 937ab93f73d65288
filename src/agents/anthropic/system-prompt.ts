// The system prompt: pawl's own words, the project's instructions and its skills. Nothing in it names the workspace
// or the time, so every attempt of a run shares one cached prefix.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { parseDocument } from "yaml";
import { clip, oneLine } from "../../core/text.ts";
import { isWithin, readText } from "../../system/files.ts";
import { WORDING } from "./wording.ts";

const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];
const SKILL_FOLDERS = [".agents/skills", ".claude/skills"];
const LONGEST_INSTRUCTIONS = 32_000;
const LONGEST_SKILL_LIST = 8000;

export interface Part {
  part: string;
  text: string;
}

export function systemPrompt(root: string, cwd: string): Part[] {
  /** A link out of the workspace could lead to a file that the agent may not read. */
  const read = (path: string): string | undefined => {
    const text = existsSync(path) ? readText(path) : undefined;
    return text?.trim() && isWithin(realpathSync(root), realpathSync(path)) ? text : undefined;
  };
  const folders = foldersDown(root, cwd);

  const instructions = folders.flatMap((folder): Part[] => {
    const path = INSTRUCTION_FILES.map((name) => join(folder, name)).find(read);
    if (!path) return [];
    const part = relative(cwd, path);
    return [{ part, text: `# ${part}\n${clip(read(path) ?? "", LONGEST_INSTRUCTIONS).trim()}` }];
  });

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
    { part: "system prompt", text: WORDING.system },
    ...instructions,
    ...(skills.size > 0 ? [{ part: "skills", text: list }] : []),
  ];
}

function foldersDown(root: string, folder: string): string[] {
  return relative(root, folder) === "" ? [folder] : [...foldersDown(root, dirname(folder)), folder];
}

function descriptionOf(skill: string): string {
  const description = parseDocument(/^---\r?\n(.*?)\r?\n---/s.exec(skill)?.[1] ?? "").get("description");
  return typeof description === "string" ? oneLine(description, 200) : "";
}
