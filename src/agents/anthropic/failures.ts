// What a failed request means: whether it may have been billed, and what to do next.
import { APIError, CredentialsError } from "@anthropic-ai/sdk";
import { messageOf } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { proxyFor } from "../../system/http.ts";

export interface Failure {
  /**
   * - `passing`: worth another try.
   * - `unanswered`: nothing that speaks the API answered. Also worth another try.
   * - `overflow`: the prompt does not fit the model's context.
   * - `invalid`: the server objects to this request.
   * - `broken`: no request can succeed.
   */
  kind: "passing" | "unanswered" | "overflow" | "invalid" | "broken";
  reason: string;
  /** The server may have worked on it without saying what that cost. */
  maybeBilled?: boolean;
  /** It sent an error event in a stream, and so is no longer working on it. */
  endedByServer?: boolean;
  waitMs?: number;
}

// Neither the servers nor the SDK give these cases a code of their own.
const OVERFLOW = /prompt is too long|exceeds? (the )?(available |maximum )?context|context (length|window|limit)/i;
const NO_CREDIT = /credit balance|usage limits?/i;
const UNSENDABLE_KEY = /`Authorization` header contains/;
const NEVER_SENT =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|CONNECT_TIMEOUT|CERT|SSL|SELF_SIGNED|bad port|Proxy response|names no proxy/;

function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

/** A proxy's refusal has the code of any aborted request, so there the message says more. */
function codeOf(error: unknown): string | undefined {
  const { code } = error as { code?: unknown };
  return typeof code === "string" && code !== "UND_ERR_ABORTED" ? code : undefined;
}

function retryAfter(headers: Headers | undefined): number | undefined {
  const after = headers?.get("retry-after") ?? "";
  const ways = [
    parseFloat(headers?.get("retry-after-ms") ?? ""),
    Number(after || NaN) * 1000,
    Date.parse(after) - Date.now(),
  ];
  return ways.find((ms) => ms >= 0);
}

/** `began` says whether the reply had started to arrive. */
export function failureOf(error: unknown, model: string, baseUrl: string, began: boolean): Failure {
  const said = oneLine(messageOf(error), 300).replace(/\.$/, "");
  const broken = (what: string, fix: string): Failure => ({ kind: "broken", reason: `${what} (${said}). ${fix}` });
  const refused = broken("The credentials were refused", "Check ANTHROPIC_API_KEY.");
  if (error instanceof CredentialsError || UNSENDABLE_KEY.test(said)) return refused;

  if (!(error instanceof APIError) || error.status === undefined) {
    const endedByServer = error instanceof APIError && Boolean(error.type);
    if (began || endedByServer) {
      return { kind: "passing", reason: `The reply broke off (${said})`, maybeBilled: true, endedByServer };
    }
    const cause = rootCause(error);
    const detail = oneLine(codeOf(cause) ?? messageOf(cause), 300);
    const proxy = proxyFor(baseUrl);
    const reason = `No reply came from ${new URL(baseUrl).origin}${proxy ? ` through the proxy in ${proxy.variable}` : ""} (${detail})`;
    return { kind: "unanswered", reason, maybeBilled: !NEVER_SENT.test(detail) };
  }

  const { status, errorCode, headers } = error as APIError<number>;
  if (status === 402 || errorCode?.endsWith("spend_limit_reached") || (status === 400 && NO_CREDIT.test(said))) {
    return broken("The account cannot pay for a request", "Add credit or raise its spend limit, then resume.");
  }
  if (status === 401 || status === 403) return refused;
  if (status === 404) return broken(`The server does not know the model "${model}"`, "Check --model and the base URL.");
  if (status === 413 || (status === 400 && OVERFLOW.test(said))) return { kind: "overflow", reason: said };
  const reason = `The API answered ${said}`;
  if (status < 500 && ![408, 409, 429].includes(status)) return { kind: "invalid", reason };
  return { kind: "passing", reason, waitMs: retryAfter(headers) };
}
