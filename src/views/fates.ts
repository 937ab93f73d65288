// What has become of each attempt. A verdict says only how it looked when it was judged.
import { type Attempt, isOnBranch, type State } from "../core/state.ts";
import { TONES, type Tone } from "./account.ts";

export type Fate = [label: string, tone: Tone];

/** The attempts that did not land themselves, and whose work a later attempt brought onto the branch. */
function repaired({ attempts }: State): Set<number> {
  const found = new Set<number>();
  const builtOn = new Set<string>();
  for (const attempt of attempts.toReversed()) {
    const { n, judged, landed, from, head } = attempt;
    if (!landed && judged && builtOn.delete(judged.commit)) found.add(n);
    if ((isOnBranch(attempt) || found.has(n)) && from.commit !== head.commit) builtOn.add(from.commit);
  }
  return found;
}

export function fatesOf(state: State): (attempt: Attempt) => Fate {
  const { attempts, people, work } = state;
  const mended = repaired(state);
  const won = new Set(attempts.filter(({ landed }) => landed).map(({ iteration, goal }) => `${iteration} ${goal.id}`));
  return (attempt) => {
    const { n, judged, landed, takenBack, iteration, goal } = attempt;
    if (!judged) return ["unjudged", "dim"];
    const { verdict, commit, needs, fileCount } = judged;
    const proposal = people.proposals.find((it) => it.n === n);
    if (takenBack) return ["taken back", "dim"];
    if (proposal?.status === "rejected" || (verdict === "accepted" && people.rulings.get(commit)?.approved === false))
      return ["rejected by you", "bad"];
    if (proposal?.status === "open") return ["landed as a proposal", "warn"];
    if (landed) return [goal.kind === "examine" && fileCount === 0 ? "examined" : "landed", "good"];
    if (mended.has(n)) return ["landed with a later repair", "warn"];
    if (needs && work.open.includes(attempt)) return ["waits for you", "warn"];
    const wasGood = verdict === "accepted" || verdict === "cancelled";
    return wasGood && won.has(`${iteration} ${goal.id}`) ? ["lost the race", "dim"] : [verdict, TONES[verdict]];
  };
}
