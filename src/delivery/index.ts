// Keeping a run's state where another process can pick it up.
import type { Settings } from "../core/settings.ts";
import type { Repository } from "../git/repository.ts";
import type { Companion } from "../loop/run.ts";
import type { RunFolder } from "../store/folder.ts";
import { publishState, restoreState } from "../store/state-ref.ts";

const PUBLISH_EVERY_MS = 3000;

/** Called under the run's lock, before its journal is read: brings in what other machines have recorded. */
export async function fetchRun(
  repo: Repository,
  folder: RunFolder,
  _wishes: Partial<Pick<Settings, "push" | "pr">>,
): Promise<void> {
  await restoreState(repo, folder);
}

export const delivery: Companion = async ({ repo, folder, state, journal }) => {
  let publishing: Promise<unknown> = Promise.resolve();
  let timer: NodeJS.Timeout | undefined;
  const publish = (): Promise<unknown> => {
    timer = undefined;
    return (publishing = publishing.catch(() => undefined).then(() => publishState(repo, folder, state)));
  };
  const stop = journal.subscribe(() => {
    timer ??= setTimeout(() => void publish().catch(() => undefined), PUBLISH_EVERY_MS);
  });
  return {
    async end() {
      stop();
      clearTimeout(timer);
      await publish();
    },
  };
};
