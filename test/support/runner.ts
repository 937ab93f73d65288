// Plays a GitHub Actions runner's part for action.yml: the command files, and the steps that run pawl.
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { ROOT, type World } from "./world.ts";

export const ACTION = parse(readFileSync(join(ROOT, "action.yml"), "utf8"));

export function runner(w: World) {
  const folder = mkdtempSync(join(w.base, "runner-"));
  const names = ["ENV", "OUTPUT", "PATH", "STEP_SUMMARY", "STATE"].map((name) => `GITHUB_${name}`);
  for (const name of names) writeFileSync(join(folder, name), "");
  const env = {
    ...Object.fromEntries(names.map((name) => [name, join(folder, name)])),
    GITHUB_ACTIONS: "true",
    GITHUB_SERVER_URL: "http://github.localhost",
    GITHUB_ACTION_PATH: ROOT,
  };
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  const shell = (script: string, cwd: string, more: Record<string, string> = {}) =>
    w.spawn(["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script], { cwd, env: { ...env, ...more } }).done;
  return {
    env,
    read,
    outputs: () =>
      Object.fromEntries(Array.from(read("GITHUB_OUTPUT").matchAll(/^(.*?)=(.*)$/gm), (it) => it.slice(1))),
    /** The step that follows it, with its outputs. */
    pushOnto(cwd: string, { tested, commit }: Record<string, string>, branch: string) {
      const step = ACTION.runs.steps.find(({ id }: any) => id === "onto");
      return shell(step.run, cwd, { PAWL_TESTED: tested, PAWL_COMMIT: commit, GITHUB_HEAD_REF: branch });
    },
    /** The step "Run pawl", with these inputs. `github` holds the values of that context. */
    run(cwd: string, inputs: Record<string, unknown>, github: Record<string, string> = {}, more = {}) {
      const step = ACTION.runs.steps.find(({ id }: any) => id === "pawl");
      const fill = (text: string): string =>
        text.replaceAll(/\$\{\{ (inputs|github)\.([\w-]+) \}\}/g, (_, context, name) =>
          context === "github"
            ? (github[name] ?? "")
            : `${(inputs[name] as string) ?? fill(ACTION.inputs[name].default ?? "")}`,
        );
      const variables = Object.entries<string>(step.env).map(([name, value]) => [name, fill(value)]);
      return shell(step.run, cwd, { ...Object.fromEntries(variables), ...more });
    },
  };
}

/** The workflow commands in a log, found as the runner finds them. */
export function commandsIn(log: string) {
  return log.split(/\r\n?|\n/).flatMap((line) => (/^\s*::([\w-]+)/.exec(line) ?? /##\[([\w-]+)/.exec(line))?.[1] ?? []);
}
