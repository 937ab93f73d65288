// The tools of MCP servers. A few are offered as they are; more sit behind a find tool and a call tool.
import { posix } from "node:path";
import * as z from "zod";
import type { Job } from "../../core/agent.ts";
import { messageOf } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { oneLine, some } from "../../core/text.ts";
import { type Tool, tool } from "./tools/tool.ts";
import { masked } from "./transcript.ts";

export type McpJob = Pick<Job, "cwd" | "env" | "sandbox" | "signal" | "emit" | "atBaseline">;

export interface Connection {
  tools: Tool[];
  close(): Promise<unknown>;
}

const DIRECT = { tools: 5, bytes: 4000 };
const MOST_FOUND = 5;

const MCP_JSON = z.object({ mcpServers: z.record(z.string(), z.unknown()).default({}) });

/** A server that does not start is reported and left out, since the work may well not need it. */
export async function openMcp(settings: Settings, job: McpJob): Promise<Connection> {
  const report = (what: string, error: unknown): [] => {
    if (!job.signal.aborted)
      job.emit({ type: "notice", text: `${what} is left out: ${oneLine(messageOf(error), 400)}` });
    return [];
  };
  const servers: Record<string, unknown> = {};
  for (const path of new Set([".mcp.json", posix.join(settings.folder, ".mcp.json")])) {
    const text = await job.atBaseline(path);
    try {
      if (text) Object.assign(servers, MCP_JSON.parse(JSON.parse(text.trim())).mcpServers);
    } catch (error) {
      report(path, error);
    }
  }

  const connecting = Object.entries({ ...servers, ...settings.mcp }).map(async ([name, server]) => {
    const { connect } = await import("./mcp-client.ts");
    return connect(name, server, job).then(
      (connection) => [{ name, ...connection }],
      (error: unknown) => report(`The MCP server "${name}"`, error),
    );
  });
  const connections = (await Promise.all(connecting)).flat();
  const all = connections
    .flatMap(({ tools }) => tools)
    .map((each) => ({ ...each, definition: masked(each.definition) }));
  const tools = [...new Map(all.map((each) => [each.definition.name, each])).values()];
  const few = tools.length <= DIRECT.tools && JSON.stringify(tools).length <= DIRECT.bytes;
  return {
    tools: few
      ? tools
      : behindSearch(
          tools,
          connections.map(({ name }) => name),
        ),
    close: () => Promise.all(connections.map((connection) => connection.close())),
  };
}

function behindSearch(tools: Tool[], servers: string[]): Tool[] {
  const find = tool("find_tool", { query: z.string() }, ({ query }) => found(tools, query), { reads: true });
  const call = tool("call_tool", { name: z.string(), input: z.looseObject({}).optional() }, () => {
    throw new Error("There is no MCP tool of that name. Use find_tool to get its exact name.");
  });
  const description = `${find.definition.description} ${oneLine(some(servers, 12), 300)}.`;
  return [
    { ...find, definition: { ...find.definition, description } },
    {
      ...call,
      // Rules and the hook then see the tool that is meant.
      prepare(input) {
        const outer = call.prepare(input);
        return (
          tools.find((each) => each.definition.name === outer.input.name)?.prepare(outer.input.input ?? {}) ?? outer
        );
      },
    },
  ];
}

/** A word counts for more in a name than in a description, and for less the more tools it is found in. */
function found(tools: Tool[], query: string): string {
  const scores = new Map(tools.map(({ definition }) => [definition, 0]));
  for (const word of query.toLowerCase().match(/[\p{L}\d]+/gu) ?? []) {
    const hits = [...scores].filter(([{ name, description }]) => `${name} ${description}`.toLowerCase().includes(word));
    for (const [hit, score] of hits)
      scores.set(hit, score + (hit.name.toLowerCase().includes(word) ? 3 : 1) / hits.length);
  }
  const best = [...scores].filter(([, score]) => score > 0).sort(([, a], [, b]) => b - a);
  if (best.length === 0)
    return `Nothing matches. The tools are:\n${[...scores.keys()].map(({ name }) => name).join("\n")}`;
  const rest = best.slice(MOST_FOUND).map(([{ name }]) => name);
  const shown = best.slice(0, MOST_FOUND).map(([definition]) => JSON.stringify(definition));
  return [...shown, ...(rest.length > 0 ? [`Also: ${some(rest, 20)}`] : [])].join("\n");
}
