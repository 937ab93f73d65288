/** Bad flags, settings or surroundings. The message says what was wrong and what to do; the exit status is 2. */
export class Refusal extends Error {}

/** A job's run is refused because an earlier one had the same start. */
export class AlreadyPaid extends Refusal {}

/** A check, the set-up or git cannot run, so the run ends as `broken` with this message. */
export class Broken extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
