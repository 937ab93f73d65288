// Follows one launch of a CLI: its records become events, and at last an ending.
import { stripVTControlCharacters } from "node:util";
import type { AgentEnding, AgentEvent } from "../../core/agent.ts";
import { formatDuration } from "../../core/duration.ts";
import type { Price } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { redact } from "../../system/secrets.ts";
import { parsed } from "./home.ts";
import { Meter } from "./meter.ts";
import { EXIT, type Fault, type Preset } from "./preset.ts";

/** Longer than a model thinks about one request. */
export const SILENCE_MS = 10 * 60_000;

export interface Reader {
  meter: Meter;
  /** Takes a line of stdout or of a transcript. */
  line(text: string): void;
  stderr(text: string): void;
  /** Whether the CLI must be stopped: it is sitting out a fault, or has gone silent with no tool running. */
  hopeless(): boolean;
  /** `aborted`: the job's signal ended it. */
  end(code: number | null, aborted: boolean): AgentEnding;
}

export function createReader(preset: Preset, prices: Record<string, Price>, emit: (event: AgentEvent) => void): Reader {
  const calls = new Map<string, "running" | "over">();
  const complaints: string[] = [];
  let heardAt = performance.now();
  let worked = false;
  let fault: Fault | undefined;
  let stoppedFor: Fault | undefined;
  let retry: string | undefined;

  const meter = new Meter(prices, (usage) => {
    [worked, retry] = [true, undefined];
    emit({ type: "usage", usage });
  });
  const rules = preset.rules({
    meter,
    emit(event) {
      if (event.type === "call" && calls.has(event.id)) return;
      if (event.type === "result" && calls.get(event.id) !== "running") return;
      if (event.type === "call" || event.type === "result")
        calls.set(event.id, event.type === "call" ? "running" : "over");
      worked ||= event.type !== "notice";
      if (event.type !== "text" || event.text.trim()) emit(event);
    },
    fault: (latest) => void (fault = latest),
    stop: (first) => void (stoppedFor ??= first),
    retrying(message) {
      retry = message;
      emit({ type: "notice", text: `${preset.title} is retrying: ${brief(message)}` });
    },
  });

  return {
    meter,
    line(text) {
      heardAt = performance.now();
      const record = parsed(text);
      for (const rule of rules) rule(record);
    },
    stderr(text) {
      if (text.trim() && !/^\s+at /.test(text) && complaints.push(brief(text)) > 6) complaints.shift();
    },
    hopeless() {
      if (performance.now() - heardAt > SILENCE_MS && ![...calls.values()].includes("running")) {
        const message = `silent for ${formatDuration(SILENCE_MS)}`;
        stoppedFor ??= retry ? { kind: "limited", message: retry } : { kind: "failed", message };
      }
      return stoppedFor !== undefined;
    },
    end(code, aborted) {
      for (const rule of rules) rule({ type: EXIT, code });
      meter.settle();
      if (aborted && !stoppedFor) return { kind: "finished" };
      const cause = stoppedFor ?? fault;
      if (cause) return endingOf(cause, preset);
      if (code === 0) return { kind: "finished" };
      const how = code === null ? "was killed" : `exited with status ${code}`;
      const said = complaints.length > 0 ? `: ${complaints.join(" ")}` : ".";
      if (worked || code === null) return { kind: "failed", reason: `${preset.title} ${how}${said}` };
      const fix = "Check its settings, and the agent's `args` in pawl.yaml.";
      return { kind: "broken", reason: `${preset.title} ${how} before it did any work${said} ${fix}` };
    },
  };
}

function brief(message: string): string {
  return oneLine(redact(stripVTControlCharacters(message)), 300);
}

function endingOf({ kind, message, until }: Fault, { title, signIn }: Preset): AgentEnding {
  const said = brief(message);
  switch (kind) {
    case "credentials":
      return { kind: "broken", reason: `${title} has no credentials that work (${said}). To sign in, ${signIn}.` };
    case "credit":
      return {
        kind: "broken",
        reason: `${title}'s account has no credit (${said}). Add some, or pick another --agent.`,
      };
    case "model":
      return { kind: "broken", reason: `${title} cannot use the model (${said}). Name another with --model.` };
    case "limited":
      return { kind, reason: `${title}: ${said}`, until };
    case "failed":
      return { kind, reason: `${title}: ${said}` };
  }
}
