// Telling a person who is not watching how a run ended.
import { messageOf } from "../core/errors.ts";
import type { Ending } from "../core/events.ts";
import { resultOf } from "../core/result.ts";
import { dollars, oneLine, plural, printable } from "../core/text.ts";
import { notice, type Run } from "../run/run.ts";
import { proxiedFetch } from "../system/http.ts";
import { learnSecrets, reveal } from "../system/secrets.ts";
import { run as runProgram } from "../system/spawn.ts";
import type { Delivered } from "./push.ts";

const TIME_LIMIT_MS = 5000;

/** Slack and desktop notices both read these three as markup. */
const escaped = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function webhookOf(run: Run): string | undefined {
  const { notify } = run.state.settings;
  if (!notify.webhook) return undefined;
  const variables = [...notify.webhook.matchAll(/\$\{(\w+)\}/g)].map(([, name = ""]) => name);
  const url = reveal(notify.webhook).replaceAll(/\$\{(\w+)\}/g, (_, name: string) => process.env[name] ?? "");
  learnSecrets({ WEBHOOK: url });
  const unset = variables.find((name) => !process.env[name]);
  if (!unset && /^https?:/.test(url) && URL.canParse(url)) return url;
  notice(run, `The webhook will not be called: ${unset ? `${unset} is not set` : "it is no http or https address"}.`);
  return undefined;
}

async function post(url: string, text: string): Promise<void> {
  const response = await proxiedFetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    // Services that copy Slack's format take a bare @channel for a mention.
    body: JSON.stringify({ text: escaped(text).replaceAll("@", "@\u200B"), mrkdwn: false, unfurl_links: false }),
    redirect: "error",
    signal: AbortSignal.timeout(TIME_LIMIT_MS),
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`it answered ${response.status}`);
}

async function show(title: string, text: string): Promise<void> {
  const script = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
  const command =
    process.platform === "darwin"
      ? ["osascript", "-e", script, title, text]
      : ["notify-send", "--", title, escaped(text).replaceAll("\\", "\\\\")];
  const { code, output } = await runProgram({ command, cwd: "/", env: process.env, timeoutMs: TIME_LIMIT_MS });
  if (code !== 0) throw new Error(oneLine(output, 200) || `${command[0]} gave no answer`);
}

/** Looks at the settings now, and returns the way to notify. A failure is only ever a notice. */
export function notifier(run: Run): (ending: Ending, delivered?: Delivered) => Promise<void> {
  const { state } = run;
  const url = webhookOf(run);
  const failed = (what: string) => (error: unknown) => notice(run, `The ${what} failed: ${messageOf(error)}`);
  return async (ending, delivered) => {
    // A job that finds nothing to do may fire every minute.
    if (ending.outcome === "already-green" && state.origin.job !== undefined) return;
    const { outcome, reason, iterations, costUsd } = resultOf(state, state.ended ?? ending);
    const title = `pawl: ${state.run} ${outcome === "needs-person" ? "needs a person" : `ended as ${outcome}`}`;
    const totals = `${plural(iterations, "iteration")}, ${costUsd === null ? "cost unknown" : dollars(costUsd)}.`;
    const where = delivered?.pushed === false ? "It was not pushed." : (delivered?.url ?? "");
    const text = printable(`${oneLine(reason, 600)}\n${totals} ${where}`).trim();
    await Promise.all([
      url && post(url, `${title}\n${text}`).catch(failed("webhook")),
      state.settings.notify.desktop && show(title, text).catch(failed("desktop notice")),
    ]);
  };
}
