import { stripVTControlCharacters } from "node:util";
import type { Env } from "../core/agent.ts";

const SECRET_NAME =
  /SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(API|PRIVATE|ACCESS)KEY|WEBHOOK|_(PWD?|SK)$|(^|_)(\w*TOKEN|KEYS?|PAT|PASS|AUTH(ORIZATION)?|JWT|DSN|COOKIE|HEADERS)(_|$)/i;
/** A key of no stated kind that reads as words, such as SORT_KEY=created_at, is kept from agents but not masked. */
const PLAIN_KEY =
  /^(?!.*(SECRET|PASS|TOKEN|API|PRIVATE|ACCESS|AUTH|CRYPT|SIGN|MASTER))\w*KEYS?=[a-z]+([_.,:-][a-z]+)*$/i;
const NOT_SECRET_NAME = /^GIT_CONFIG_KEY_/;
/** COOKIE_NAME and TOKEN_TTL say something about a secret, and are none. */
const ABOUT_A_SECRET =
  /_(HOST|DOMAIN|PORT|NAME|REGION|PROVIDER|METHOD|TYPE|MODE|ALGORITHM|ISSUER|AUDIENCE|TTL|TIMEOUT|EXPIRY|EXPIRES_IN|FILE|PATH|DIR)$/i;
/** AUTH_URL=http://localhost:3000/login has no user, no query, and no part that could be a token. */
const PLAIN_ADDRESS = /^https?:\/\/[\w.-]+(:\d+)?(\/([a-z_.-]{0,20}\d?))*$/;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@(?!localhost\b|127\.|\[::1\])/;
const KEY_SHAPES =
  /\b(?:sk-(?:ant|proj)-[\w-]{20,}|[sr]k_live_\w{16,}|gh[pousr]_\w{36,}|github_pat_\w{40,}|glpat-[\w-]{20,}|npm_[A-Za-z\d]{36}|xox[abprs]-[\w-]{20,}|AKIA(?!\w*EXAMPLE)[A-Z\d]{16}\b|AIza[\w-]{35})|-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s+[\w-]+: .*){0,4}[\s\w+/=\\]{40,8000}(?:-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)?/g;

/** Value to name, longest value first so that no secret is left half masked by a shorter one. */
let known = new Map<string, string>();

/** Short values, plain words and paths would mask ordinary text. */
function worthMasking(value: string): boolean {
  return value.length >= 8 && !/^[a-z]{0,11}$/i.test(value) && !/^[~.]?(\/[\w.-]+)+$/.test(value);
}

function secretIn(name: string, value: string): string | undefined {
  if (SECRET_NAME.test(name) && !NOT_SECRET_NAME.test(name)) return value;
  return URL_PASSWORD.exec(value)?.[1] ?? value.match(KEY_SHAPES)?.[0];
}

/** The part of a variable's value that must not be shown, if any. */
export function secretOf(name: string, value: string): string | undefined {
  const isAddress = PLAIN_ADDRESS.test(value) && !/WEBHOOK/i.test(name);
  if (PLAIN_KEY.test(`${name}=${value}`) || isAddress) return undefined;
  return secretIn(ABOUT_A_SECRET.test(name) && !/WEBHOOK/i.test(name) ? "" : name, value);
}

/** From now on, masks the secrets among these variables. Those of `process.env` are known from the start. */
export function learnSecrets(env: Env): void {
  for (const [name, value = ""] of Object.entries(env)) {
    const secret = secretOf(name, value) ?? "";
    for (const form of [secret, JSON.stringify(secret).slice(1, -1), ...secret.split(/\r?\n/)]) {
      if (worthMasking(form) && !known.has(form)) known.set(form, form === secret ? name : `${name}…`);
    }
  }
  known = new Map([...known].sort(([a], [b]) => b.length - a.length));
}
learnSecrets(process.env);

export interface Secret {
  value: string;
  /** Of the variable. Left out for text that is only shaped like a key. */
  name?: string;
}

export function secretsIn(text: string): Secret[] {
  const named = [...known].filter(([value]) => text.includes(value)).map(([value, name]) => ({ value, name }));
  return [...named, ...(text.match(KEY_SHAPES) ?? []).map((value) => ({ value }))];
}

function mask(text: string): string {
  for (const [value, name] of known) text = text.replaceAll(value, `[secret ${name}]`);
  return text.replace(KEY_SHAPES, "[secret]");
}

/** Masks known secrets and anything shaped like a well-known key, even with a colour code in the middle of it. */
export function redact(text: string): string {
  const plain = text.includes("\u001B") ? stripVTControlCharacters(text) : text;
  const masked = mask(plain);
  return masked === plain ? text : masked;
}

/** `isExempt` names fields that must stay whole. */
export function redactedJson(value: unknown, isExempt?: (key: string, holder: unknown) => boolean): string {
  const json = JSON.stringify(value);
  if (redact(json) === json && !json.includes("\\u001b")) return json;
  return JSON.stringify(value, function (this: unknown, key, part: unknown) {
    return typeof part === "string" && !isExempt?.(key, this) ? redact(part) : part;
  });
}

/** Undoes `redact` for the secrets that this process knows, so that stored settings work again. */
export function reveal<T>(value: T): T {
  return JSON.parse(JSON.stringify(value), (_, part: unknown) =>
    typeof part === "string"
      ? [...known].reduce((text, [secret, name]) => text.split(`[secret ${name}]`).join(secret), part)
      : part,
  ) as T;
}

export function withoutSecrets(env: Env, passOn: readonly string[]): Env {
  return Object.fromEntries(
    Object.entries(env).filter(([name, value = ""]) => passOn.includes(name) || secretIn(name, value) === undefined),
  );
}
