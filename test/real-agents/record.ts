import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type CliName, PRESETS } from "../../src/agents/cli/index.ts";
import { writeWhole } from "../../src/system/files.ts";
import { ROOT, type World } from "../support/world.ts";

/** Prompts, tool descriptions and lists of features are the CLI's own text, and no rule reads them. */
const LEFT_OUT =
  /^(attachment|rendered|base_instructions|description|(terminal_)?slash_commands|skills|capabilities|plugins|tools)$/;

/** With PAWL_RECORD set, saves all that the preset's rules see in this test as a stream for test/agent-cli-streams.test.ts. */
export function record(w: World, name: CliName, stream: string) {
  if (!process.env.PAWL_RECORD) return;
  const preset = PRESETS[name];
  const original = { ...preset };
  const lines: string[] = [];
  const scrub = (key: string, value: unknown) => {
    if (LEFT_OUT.test(key)) return undefined;
    if (typeof value !== "string") return value;
    const isPrompt = value.length > 400 || /^<(?!untrusted_context)/.test(value);
    return isPrompt ? "…" : value.replaceAll(w.base, "/world").replaceAll(/pawl-test-\w{6}/g, "world");
  };
  const keep = (seen: any) => {
    if (!seen || seen.type === "world_state" || seen.type === "attachment" || /^\s+at /.test(seen.stderr ?? "")) return;
    lines.push(`${JSON.stringify(seen, scrub)}\n`);
  };
  preset.rules = (report) => [keep, ...original.rules(report)];
  onTestFinished(() => {
    Object.assign(preset, original);
    writeWhole(join(ROOT, "test/fixtures/agent-streams", `${name}-${stream}.jsonl`), lines.join(""));
  });
}
