import { Refusal } from "../core/errors.ts";
import { isFinished } from "../core/state.ts";
import { Repository } from "../git/repository.ts";
import { send } from "../store/inbox.ts";
import { readState } from "../store/journal.ts";
import { pickRun } from "../store/live.ts";
import { isLive } from "../store/lock.ts";

const LONGEST_MESSAGE = 4000;

export async function say(text: string, name?: string): Promise<number> {
  if (!text.trim() || text.length > LONGEST_MESSAGE) {
    throw new Refusal(
      `A message has from 1 to ${LONGEST_MESSAGE} characters. Put a longer one in the prompt file, which each attempt reads.`,
    );
  }
  const folder = pickRun(await Repository.open("."), name, (it) => !isFinished(readState(it.journal)));
  if (!isLive(folder) && isFinished(readState(folder.journal)))
    throw new Refusal(
      `Run ${folder.name} has finished, so no agent would hear this. Ask for more: pawl resume ${folder.name} "also do this"`,
    );
  send(folder, { type: "said", text });
  console.log(isLive(folder) ? `Sent to ${folder.name}.` : `Kept for \`pawl resume ${folder.name}\`.`);
  return 0;
}
