// The commands that a person may want to type next.
import type { Ceiling } from "../core/attempt-record.ts";
import { ceilingsOf, unspent } from "../core/ceilings.ts";
import { formatDuration } from "../core/duration.ts";
import type { State } from "../core/state.ts";
import { ranAground } from "../core/state/plan.ts";
import { shellWord } from "../core/text.ts";
import { waitingItems } from "../core/waiting.ts";
import type { Outlook } from "../delivery/outlook.ts";
import { attemptsThatFailed, isHandOver, short, type Status } from "./account.ts";
import { canMerge } from "./merging.ts";

const CEILINGS: Ceiling[] = ["iterations", "time", "cost", "tokens"];

/** The flags without which a resume would stop again at once. */
function roomToGoOn(state: State): string {
  const ceilings = ceilingsOf(state.settings.limits);
  const used = {
    iterations: state.work.iterations,
    time: state.elapsedMs,
    cost: ceilings.cost - unspent(state).costUsd,
    tokens: state.budget.spend.tokens,
  };
  const isReached = (it: Ceiling): boolean => it === state.ended?.ceiling || used[it] >= ceilings[it];
  const flagFor = (it: Ceiling): string => {
    // One attempt may spend $3 under a ceiling of $1, and then $2 is no room.
    const twice = 2 * (used[it] < 2 * ceilings[it] ? ceilings[it] : Math.ceil(used[it]));
    return ` --max-${it} ${it === "time" ? formatDuration(twice) : twice}`;
  };
  return CEILINGS.filter(isReached).map(flagFor).join("");
}

export const fetchCommand = (run: string, { remote }: Outlook): string =>
  `git fetch ${shellWord(remote)} '+refs/pawl/${run}/*:refs/pawl/${run}/*'`;

export type Command = [purpose: string, command: string];
type Offer = [applies: boolean, ...Command];

/** Looking at the work, and saying yes or no to it. */
function reviewOffers(state: State, outlook: Outlook, held?: string, waiting?: { id: string }): Offer[] {
  const { run } = state;
  const { head } = state.branch;
  const { change, isMerged, into } = outlook;
  const isHeldOffBranch = held !== undefined && held !== head.commit;
  const reject = `pawl reject --name ${run}`;
  return [
    [waiting !== undefined, "Decide", `pawl review ${run}`],
    [isHeldOffBranch, "Review", `git diff ${short(head.commit)} ${short(held ?? "")}`],
    [change !== undefined && !isMerged && !isHeldOffBranch, "Review", `pawl diff ${run}`],
    [canMerge(state, outlook).canTry && into !== undefined, "Merge", `pawl merge ${run}`],
    [held !== undefined || waiting !== undefined, "Approve", `pawl approve --name ${run}`],
    [held !== undefined, "Or reject", `${reject} "the reason"`],
    [!held && waiting !== undefined, "Or reject", `${reject} ${shellWord(waiting?.id ?? "")} "the reason"`],
  ];
}

/** For a run whose agent got nowhere. */
function rutOffers(state: State, { outcome }: Status): Offer[] {
  const { run, ended, attempts } = state;
  const isRut = ranAground(ended) && attempts.length > 0 && (ended?.otherwise ?? ended)?.outcome !== "done";
  const agentFailed = outcome === "broken" && attempts.at(-1)?.returned?.stop.kind === "failed";
  const last = attemptsThatFailed(state).at(-1)?.n ?? attempts.length;
  return [
    [isRut || agentFailed, "Replay", `pawl replay ${run} --attempt ${last}`],
    [isRut, "Give a hint", `pawl say --name ${run} "what to try"`],
  ];
}

export function commandsOf(state: State, status: Status, outlook: Outlook): Command[] {
  const { run, ended, attempts } = state;
  const { outcome, holds } = status;
  const held = holds !== undefined && !state.people.rulings.has(holds) ? holds : undefined;
  const [waiting] = outcome === "live" || outcome === "elsewhere" ? [] : waitingItems(state);
  const onlyNeedsReview = held !== undefined || (waiting !== undefined && ended?.otherwise?.outcome === "done");
  // A run keeps its checks, so one whose check is wrong can only be started anew.
  const hasUnrunCheck = state.branch.head.measurement?.checks.some((check) => check.status === "unrun") === true;
  const neverBegan = outcome === "broken" && attempts.length === 0 && hasUnrunCheck;
  const canResume = isHandOver(status) && !onlyNeedsReview && !neverBegan;
  const resume = `pawl resume ${run}${roomToGoOn(state)}`;
  const offers: Offer[] = [
    [outcome === "already-green", "Go further", 'pawl run "the goal" --until goal'],
    ...reviewOffers(state, outlook, held, waiting),
    ...rutOffers(state, status),
    [outcome === "elsewhere", "Fetch", fetchCommand(run, outlook)],
    [outcome === "elsewhere", "Take over", resume],
    [outcome === "done" && state.people.unpushed === true, "Push", `pawl resume ${run} --push`],
    [outcome === "live", "Watch", `pawl status ${run} --follow`],
    [canResume, outcome === "broken" ? "Once mended" : "Resume", resume],
    [outcome === "done", "Ask for more", `${resume} "also do this"`],
    [outlook.isMerged || neverBegan, "Remove", `pawl rm ${run}`],
  ];
  return offers.filter(([applies]) => applies).map(([, purpose, command]) => [purpose, command]);
}
