// What the runner needs to know about one CLI, and the words that presets share.
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import type { AgentEvent, Env, Openings } from "../../core/agent.ts";
import type { AgentChoice, Settings } from "../../core/settings.ts";
import type { Meter } from "./meter.ts";

/** One CLI as a run uses it. */
export interface Cli {
  program: string;
  preset: Preset;
  choice: AgentChoice;
  prices: Settings["prices"];
  /** Until it has, a failure with no known cause is taken for a fault in its set-up, which no retry would mend. */
  hasWorked?: boolean;
}

export interface Preset {
  title: string;
  /** On npm. */
  package: string;
  /** The oldest version that the preset has been run against, and the first major version that it does not fit. */
  oldest: string;
  tooNew?: number;
  /** Completes "To sign in, …". */
  signIn: string;
  /** Where its own provider is reached. A base URL in its settings or the environment is added. */
  hosts: string[];
  /** The variables that make it keep its settings and state in `home`. */
  movedTo(home: string): Env;
  /** What the attempt's private home takes over from the user's. */
  borrows(env: Env): Borrowed[];
  /** Matches the names of its own variables: it is given their secrets, and may reach their base URLs. */
  variables(model: string | undefined, userSettings: string): RegExp;
  /** Who will pay, by the order in which the CLI itself looks. Undefined when it will find no key or login. */
  account(user: User): Account | undefined;
  /** Arguments with which it exits 0 only if it finds a credential. They send no request. */
  loginStatus?: string[];
  /** A login that it keeps apart from its home, and locks while it refreshes it. Attempts share one copy. */
  sharedLogin?(user: Pick<User, "env" | "platform">): Borrowed | undefined;
  launch(setting: Setting): Invocation;
  /** The folder in the private home where it writes JSON Lines as it works. */
  transcripts: string;
  /** Each rule sees every record, from stdout and from the transcripts. */
  rules(report: Report): Rule[];
}

/** As much of a preset as it takes to launch a program with the user's settings. */
export type Borrower = Pick<Preset, "hosts" | "movedTo" | "borrows" | "variables" | "sharedLogin" | "launch">;

export interface User {
  /** pawl's own, with its secrets. */
  env: Env;
  platform: NodeJS.Platform;
  model?: string;
  /** The borrowed files and the user's arguments, as one text. */
  userSettings: string;
}

export interface Account {
  /** Completes "is paid for by …". */
  payer: string;
  /** Its dollars are list price. */
  isSubscription?: boolean;
  /** For a login whose refresh token works once. Google's can be used again, so Gemini CLI has none. */
  refresh?: Refresh;
  /** How to use a subscription that is there too, and is passed over. */
  toSubscribe?: string;
  /** What this account needs beyond the preset's own variables and hosts. The checks get none of it. */
  variables?: RegExp;
  openings?: Openings;
  /** The user's command that prints a key, and how long that key is good for. */
  keyHelper?: { command: string; everyMs: number };
}

export interface Refresh {
  /** The user's login, a JSON file. */
  file: string;
  /** In epoch milliseconds. Undefined when it never does. */
  lapsesAt(login: unknown): number | undefined;
  /** The login as if its token had lapsed. Absent for a CLI that locks its login while it refreshes it. */
  lapsed?: (login: unknown) => unknown;
}

export interface Borrowed {
  /** A folder of the user's, and its place in the private home. */
  from: string;
  to: string;
  /** Matches the names of its settings and instructions. Conversations and memories must not match. */
  names?: RegExp;
  /** The name of the JSON file whose tokens the CLI refreshes. */
  login?: string;
  /** Changes the copy of that file. The change does not travel back. */
  asCopied?: (login: unknown) => unknown;
}

export interface Setting {
  home: string;
  /** Where the shared login is, if there is one. */
  loginFolder?: string;
  /** Where pawl keeps the key that the user's helper printed, if it ran that. */
  keyFile?: string;
  /** The job's environment and the CLI's credentials. */
  env: Env;
  model?: string;
  /** The borrowed files, its own variables and the user's arguments, as one text. */
  userSettings: string;
  /** Names of the variables that the CLI's commands should not see. */
  withheld: string[];
  /** A shell script that gives a command the job's environment back. */
  restoreScript: string;
  sandboxed: boolean;
  /** Dollars left, when the CLI's own prices are the ones that count and there is a ceiling. */
  dollarsLeft?: number;
}

export interface Invocation {
  /** The briefing arrives on stdin. The user's arguments come after these. */
  args: string[];
  env?: Env;
  /** Files to add to the private home. */
  files?: Record<string, string>;
}

export interface Fault {
  kind: "credentials" | "credit" | "model" | "limited" | "failed";
  message: string;
  until?: number;
}

export interface Report {
  meter: Meter;
  /** A call or result that repeats an id is dropped. */
  emit(event: Exclude<AgentEvent, { type: "usage" }>): void;
  /** Why the CLI is about to exit. The last word stands, and undefined takes it back. */
  fault(fault: Fault | undefined): void;
  /** For a fault that the CLI would sit out. */
  stop(fault: Fault): void;
  /** Whether a command is running in the background, so that silence is to be expected. */
  busy(busy: boolean): void;
  /** A request failed, and the CLI will send it again. */
  retrying(message: string): void;
}

/** Rules also see each line of stderr, and at last the exit status. */
export const stderr = (line: RegExp): z.ZodType<{ stderr: string }> => z.object({ stderr: z.string().regex(line) });
export const exit = z.object({ exitCode: z.number() });

export type Rule = (record: unknown) => void;

/** Acts on the records that fit the schema, and passes over the rest. */
export function on<T>(schema: z.ZodType<T>, act: (record: T) => void): Rule {
  return (record) => {
    const parsed = schema.safeParse(record);
    if (parsed.success) act(parsed.data);
  };
}

export function kindOfStatus(status: number | null | undefined): Fault["kind"] {
  if (status === 401 || status === 403) return "credentials";
  if (status === 402) return "credit";
  if (status === 404) return "model";
  return status === 408 || status === 429 || (status ?? 0) >= 500 ? "limited" : "failed";
}

export function inHome(env: Env, ...parts: string[]): string {
  return join(env.HOME || homedir(), ...parts);
}
