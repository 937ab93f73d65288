// Opening a session, and what it means when an agent answers with an error.
import { type ClientContext, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";
import { messageOf } from "../../core/errors.ts";
import { type Fault, kindOfStatus } from "../cli/preset.ts";

const AUTH_REQUIRED = -32_000;
/** The protocol has no codes for these, so agents pass on their provider's words. */
const WORDS: [RegExp, Fault["kind"]][] = [
  [/credit balance|insufficient.quota/i, "credit"],
  [/\b401\b|unauthori[sz]ed|authentication|invalid.{0,8}api.key|api.key.not.valid/i, "credentials"],
  [/\b(429|503|529)\b|rate.limit|usage.limit|overloaded/i, "limited"],
];

/** pawl offers no files and no terminal: the agent uses its own, inside the sandbox. Returns the session's id. */
export async function openSession(agent: ClientContext, cwd: string, model?: string): Promise<string> {
  const { protocolVersion } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new Error(`it speaks version ${protocolVersion} of the protocol, and pawl speaks ${PROTOCOL_VERSION}`);
  const { sessionId, configOptions } = await agent.request("session/new", { cwd, mcpServers: [] });
  if (!model) return sessionId;
  const configId = configOptions?.find(({ category }) => category === "model")?.id;
  if (!configId) throw new Error("it offers no choice of model, so name the model in its command and not in `model`");
  await agent.request("session/set_config_option", { sessionId, configId, value: model });
  return sessionId;
}

export function faultOf(error: unknown): Fault {
  if (!(error instanceof RequestError)) return { kind: "failed", message: messageOf(error) };
  const message = [error.message, JSON.stringify(error.data)].filter(Boolean).join(" ");
  if (error.code === AUTH_REQUIRED) return { kind: "credentials", message };
  // Gemini CLI gives the provider's HTTP status as the code.
  return { kind: WORDS.find(([words]) => words.test(message))?.[1] ?? kindOfStatus(error.code), message };
}
