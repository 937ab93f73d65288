import { join } from "node:path";
import type { Settings } from "../../core/settings.ts";
import { packageCaches } from "../../stacks/caches.ts";
import { readText } from "../../system/files.ts";
import { openSandbox } from "../../system/sandbox/index.ts";
import { withoutSecrets } from "../../system/secrets.ts";
import { openMcp } from "./mcp.ts";
import { systemPrompt } from "./system-prompt.ts";
import { TOOLS } from "./tools/index.ts";

export interface PartCost {
  part: string;
  bytes: number;
}

/**
 * The bytes that each part adds to every request. MCP servers are started to learn their tools, and in the sandbox
 * they cannot write to `root`. One that does not start gets a row of 0 bytes that says why.
 */
export async function contextCost(settings: Settings, root: string, briefing: string): Promise<PartCost[]> {
  const cwd = join(root, settings.folder);
  const cost = (part: string, value: unknown): PartCost => ({ part, bytes: Buffer.byteLength(JSON.stringify(value)) });
  const leftOut: PartCost[] = [];
  const bounds = settings.sandbox && { network: settings.sandbox.network, read: [root], write: [], hide: [] };
  const sandbox = bounds ? await openSandbox(bounds, packageCaches()).catch(refusing) : undefined;
  const mcp = await openMcp(settings, {
    cwd,
    sandbox,
    env: withoutSecrets(process.env, settings.passEnv),
    signal: new AbortController().signal,
    emit(event) {
      if (event.type === "notice") leftOut.push({ part: event.text, bytes: 0 });
    },
    atBaseline: async (path) => readText(join(root, path)),
  });
  await mcp.close();
  sandbox?.close();
  return [
    ...systemPrompt(root, cwd).map(({ part, text }) => cost(part, text)),
    ...[...TOOLS, ...mcp.tools].map(({ definition }) => cost(`tool ${definition.name}`, definition)),
    cost("briefing", briefing),
    ...leftOut,
  ];
}

/** A missing sandbox matters only to a server that needs starting. */
function refusing(problem: unknown): Awaited<ReturnType<typeof openSandbox>> {
  const wrap = (): never => {
    throw problem;
  };
  return { wrap, allows: () => false, close: () => undefined };
}
