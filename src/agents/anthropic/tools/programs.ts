// The tools that start a program, inside the sandbox if there is one.
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import picomatch from "picomatch";
import * as z from "zod";
import { LONGEST_MS } from "../../../core/duration.ts";
import { oneLine } from "../../../core/text.ts";
import { onPath } from "../../../system/files.ts";
import { redact } from "../../../system/secrets.ts";
import { run } from "../../../system/spawn.ts";
import { rulingOn } from "../permissions.ts";
import { reach } from "./bounds.ts";
import { tool } from "./tool.ts";

const MOST_MATCHES = 2000;
const LONGEST_MATCH = 240;
const SEARCH_MS = 60_000;

export const bash = tool(
  "bash",
  { command: z.string(), timeout: z.number().min(1).optional() },
  async ({ command, timeout = 120 }, { job: { cwd, env, sandbox, signal } }) => {
    const argv = [onPath("bash", env) ?? "/bin/sh", "-c", command];
    const exit = await run({
      command: argv,
      cwd,
      env,
      sandbox,
      signal,
      timeoutMs: Math.min(timeout * 1000, LONGEST_MS),
    });
    const output = stripVTControlCharacters(exit.output).trimEnd();
    if (exit.code === 0 && !exit.stopped) return output;
    const ending =
      exit.stopped === "timeout"
        ? `Stopped after ${timeout}s. Raise timeout if it needs longer.`
        : `Exit status ${exit.code ?? "unknown: it was killed or could not start"}`;
    throw new Error(`${output}\n[${ending}]`.trimStart());
  },
);

export const search = tool(
  "search",
  { pattern: z.string().optional(), path: z.string().optional(), glob: z.string().optional() },
  async ({ pattern = "", path = ".", glob }, { job, settings }) => {
    const real = reach(job, path, "read");
    const stats = statSync(real, { throwIfNoEntry: false });
    if (!stats) throw new Error(`${path} does not exist. Leave out path to search the whole working folder.`);
    const [cwd, shown] = stats.isDirectory() ? [real, path] : [dirname(real), dirname(path)];
    const inGlob = picomatch(glob || "**", { dot: true, basename: !glob?.includes("/") });
    const files = stats.isDirectory() ? "." : `:(literal)${basename(real)}`;
    const { env, sandbox, signal } = job;
    const launch = { cwd, env, sandbox, signal, timeoutMs: SEARCH_MS };
    // Whoever names an ignored folder, such as one in node_modules, means to look inside it.
    const ignored = path !== "." && (await run({ ...launch, command: ["git", "check-ignore", "-q", real] })).code === 0;

    const matches: string[] = [];
    const complaints: string[] = [];
    const readable = new Map<string, boolean>();
    let total = 0;
    const options = ["--no-index", "--no-color", "--no-column", "--no-full-name", "-InzE", ...(pattern ? [] : ["-c"])];
    const exit = await run({
      ...launch,
      command: ["git", "grep", ...options, ...(ignored ? [] : ["--exclude-standard"]), "-e", pattern, "--", files],
      onLine(line, stream) {
        if (stream === "stderr") return void complaints.push(line);
        const [name = "", number, text] = line.split("\0");
        const file = join(shown, name);
        if (!inGlob(name) && !inGlob(file)) return;
        if (!readable.has(file)) {
          readable.set(file, !rulingOn({ tool: "read", input: { path: file } }, settings.permissions, job.cwd));
        }
        if (!readable.get(file) || ++total > MOST_MATCHES) return;
        matches.push(pattern ? `${file}:${number}: ${oneLine(redact(text ?? ""), LONGEST_MATCH)}` : file);
      },
    });
    if (exit.stopped) throw new Error("The search did not finish. Narrow it with path or glob.");
    if (exit.code !== 0 && exit.code !== 1)
      throw new Error(`${complaints.join("\n")}\npattern is a POSIX extended regex.`);
    if (total > MOST_MATCHES) matches.push(`[${total - MOST_MATCHES} more. Narrow the search.]`);
    return matches.join("\n") || "Nothing matches.";
  },
  { reads: true },
);
