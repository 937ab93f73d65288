// OpenTelemetry spans, after the GenAI conventions. They hold names, counts and times, and no prompt, argument or output.
import { type Attributes, ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BatchSpanProcessor, type SpanExporter, TracerProvider } from "@opentelemetry/sdk-trace";
import type { Usage } from "../core/agent.ts";
import { messageOf } from "../core/errors.ts";
import type { Measurement } from "../core/measurement.ts";
import { type AgentChoice, teamAt } from "../core/settings.ts";
import type { Attempt } from "../core/state.ts";
import { underWay } from "../core/state/work.ts";
import { type Companion, notice } from "../run/run.ts";
import { type Entry, readTranscript } from "../store/transcript.ts";
import { proxyAgent } from "../system/http.ts";

const PROVIDERS: Partial<Record<AgentChoice["use"], string>> = {
  anthropic: "anthropic",
  claude: "anthropic",
  codex: "openai",
  gemini: "gcp.gemini",
};

function usageOf({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens }: Usage): Attributes {
  return {
    // The conventions count cached tokens as input.
    "gen_ai.usage.input_tokens": inputTokens + cacheReadTokens + cacheWriteTokens,
    "gen_ai.usage.output_tokens": outputTokens,
    "gen_ai.usage.cache_read.input_tokens": cacheReadTokens,
    "gen_ai.usage.cache_write.input_tokens": cacheWriteTokens,
    // Its earlier name, which many collectors still read.
    "gen_ai.usage.cache_creation.input_tokens": cacheWriteTokens,
  };
}

function close(span: Span, at: number, error?: string | false): void {
  if (error) span.setAttribute("error.type", error).setStatus({ code: SpanStatusCode.ERROR });
  span.end(new Date(at));
}

/** The exporter reads its address, headers and time limit from the environment. */
async function openExporter(protocol: string, failed: (error: unknown) => void): Promise<SpanExporter> {
  const { OTLPTraceExporter } = await (protocol === "http/json"
    ? import("@opentelemetry/exporter-trace-otlp-http")
    : import("@opentelemetry/exporter-trace-otlp-proto"));
  const { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: own, OTEL_EXPORTER_OTLP_ENDPOINT: general } = process.env;
  const agent = await proxyAgent(own || general || "").catch(failed);
  const exporter = new OTLPTraceExporter(agent ? { httpAgentOptions: () => agent } : {});
  return {
    shutdown: () => exporter.shutdown(),
    export(spans, done) {
      exporter.export(spans, (result) => {
        if (result.error) failed(result.error);
        done(result);
      });
    },
  };
}

type Open = (name: string, parent: Span | undefined, at: number, attributes: Attributes, kind?: SpanKind) => Span;

const operation = (name: string): Attributes => ({ "gen_ai.operation.name": name });

/** A call that has no result ends at `end`, with its attempt. */
function toolSpans(open: Open, parent: Span, entries: readonly Entry[], end: number): void {
  const calls = new Map<string, Span>();
  for (const entry of entries) {
    if (entry.type === "call") {
      const tool = { ...operation("execute_tool"), "gen_ai.tool.name": entry.tool, "gen_ai.tool.call.id": entry.id };
      calls.set(entry.id, open(`execute_tool ${entry.tool}`, parent, entry.at, tool));
    } else if (entry.type === "result") {
      const call = calls.get(entry.id);
      if (call) close(call, entry.at, entry.isError && "tool_error");
      calls.delete(entry.id);
    }
  }
  for (const call of calls.values()) close(call, end, "unanswered");
}

function chatSpans(open: Open, parent: Span, entries: readonly Entry[], shared: Attributes, chosen?: string): void {
  for (const entry of entries) {
    // Usage without output is a correction to earlier usage, and no call.
    if (entry.type !== "usage" || (entry.usage.outputTokens <= 0 && entry.ms === undefined)) continue;
    const { model = chosen, costUsd } = entry.usage;
    const attributes = {
      ...operation("chat"),
      ...shared,
      ...usageOf(entry.usage),
      "gen_ai.request.model": model,
      "pawl.cost_usd": costUsd ?? undefined,
    };
    const span = open(
      model ? `chat ${model}` : "chat",
      parent,
      entry.at - (entry.ms ?? 0),
      attributes,
      SpanKind.CLIENT,
    );
    close(span, entry.at);
  }
}

export const traces: Companion = async (run) => {
  const { state, journal, folder } = run;
  const { OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: own, OTEL_EXPORTER_OTLP_PROTOCOL: general } = process.env;
  const protocol = own || general || "http/protobuf";
  if (protocol !== "http/protobuf" && protocol !== "http/json") {
    notice(run, `No traces are sent: pawl speaks http/protobuf and http/json, and the protocol is set to ${protocol}.`);
    return { end: () => undefined };
  }
  let problem = "";
  const exporter = await openExporter(protocol, (error) => (problem = messageOf(error) || String(error)));
  const provider = new TracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "pawl", "service.version": PAWL_VERSION }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor({ exporter, maxQueueSize: 12_000 })],
  });
  const tracer = provider.getTracer("pawl", PAWL_VERSION);
  const open: Open = (name, parent, at, attributes, kind) =>
    tracer.startSpan(
      name,
      { kind, startTime: new Date(at), attributes: { "pawl.run": state.run, ...attributes } },
      parent ? trace.setSpan(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
    );
  const began = Date.now();
  const root = open("invoke_workflow pawl", undefined, began, {
    ...operation("invoke_workflow"),
    "gen_ai.workflow.name": "pawl",
  });

  const traced = new Set<string>();
  /** The journal has each check's duration but not its start, so the spans end together. */
  function checks(parent: Span, measurement: Measurement | undefined, at: number, since: number): void {
    for (const { name, status, passed, failed, skipped, ms, evidence, log } of measurement?.checks ?? []) {
      // Evidence that was used again is no new run of the check.
      const key = `${evidence} ${log} ${ms}`;
      if (traced.has(key)) continue;
      traced.add(key);
      const facts = Object.entries({ name, status, passed, failed, skipped }).map(([fact, it]) => [
        `pawl.check.${fact}`,
        it,
      ]);
      const span = open(`check ${name}`, parent, Math.max(since, at - ms), Object.fromEntries(facts) as Attributes);
      close(span, at, status !== "passed" && status);
    }
  }

  function attemptSpan(attempt: Attempt, at: number): void {
    const { n, iteration, rung, slot, spend, returned, judged, goal } = attempt;
    const role = goal.kind === "examine" ? "examine" : "work";
    const { use, model } = teamAt(state.settings, rung, role)[attempt.lane ? 0 : slot] ?? { use: "command" };
    const start = Math.max(began, Date.parse(attempt.at));
    const shared = { "gen_ai.provider.name": PROVIDERS[use] ?? use, "gen_ai.conversation.id": `${state.run}/${n}` };
    const span = open(`invoke_agent ${use}`, root, start, {
      ...operation("invoke_agent"),
      ...shared,
      ...(spend.tokens > 0 && usageOf(spend)),
      "gen_ai.agent.name": use,
      "gen_ai.request.model": model,
      "pawl.attempt": n,
      "pawl.role": role,
      "pawl.iteration": iteration,
      "pawl.lane": attempt.lane?.number,
      "pawl.task": goal.task?.id,
      "pawl.verdict": judged?.verdict,
      "pawl.cost_usd": spend.priced && !spend.unpriced ? spend.costUsd : undefined,
    });
    const entries = readTranscript(folder, n).filter((it) => it.at >= start);
    toolSpans(open, span, entries, at);
    chatSpans(open, span, entries, shared, model);
    checks(span, judged?.measurement, at, start);
    close(span, at, returned?.stop.kind !== "finished" && (returned?.stop.kind ?? "unfinished"));
  }

  const stop = journal.subscribe((event) => {
    if (event.type === "measured") checks(root, event.measurement, Date.parse(event.at), began);
    const attempt = event.type === "judged" && state.attempts[event.n - 1];
    if (attempt) attemptSpan(attempt, Date.parse(event.at));
  });
  return {
    async end({ outcome }) {
      stop();
      for (const attempt of underWay(state.work)) if (!attempt.judged) attemptSpan(attempt, Date.now());
      root.setAttributes({ "pawl.outcome": outcome, "pawl.iterations": state.work.iterations });
      close(root, Date.now(), outcome !== "done" && outcome !== "already-green" && outcome);
      await provider.shutdown().catch((error: unknown) => (problem ||= messageOf(error)));
      if (problem) notice(run, `Some traces were not sent: ${problem}`);
    },
  };
};
