// Finds a project's checks and set-up command from its files alone, by asking each stack about each of its folders.
import { relative } from "node:path";
import type { Check } from "../core/settings.ts";
import { listCheckout } from "../git/checkout-files.ts";
import type { Repository } from "../git/repository.ts";
import { withUnreadable } from "../stacks/common/documents.ts";
import { isEssential, withoutObjections } from "./detect/objections.ts";
import { fromTheTop, hasTests, partsOf } from "./detect/parts.ts";
import { readRepository } from "./detect/repository.ts";
import { unrunTests } from "./detect/unrun-tests.ts";

/** `copy` and the commands are relative to the folder where pawl was started. */
export interface Detection {
  checks: Check[];
  setup?: string;
  copy: string[];
  /** The names of the checks that the run can do without, if they cannot start. */
  optional: string[];
  notices: string[];
  /** Test files that no check runs. */
  unrun: string[];
}

/** `dir` lies in a checkout whose top is `root`. For a workspace, `files` must be given: those of its commit. */
export function detect(dir: string, root: string, files: readonly string[] = listCheckout(root)): Detection {
  const { value: found, unreadable } = withUnreadable(() => askStacks(dir, root, files));
  const aboutFiles = [...unreadable].map(
    ([path, why]) => `${relative(root, path)} cannot be read, so any checks that it defines are not detected: ${why}`,
  );
  return { ...found, notices: [...aboutFiles, ...found.notices] };
}

/** Detects at the first call, and not before: a run that is given its checks and its set-up never asks. */
export function detectLater(dir: string, repo: Repository): () => Detection {
  let found: Detection | undefined;
  return () => (found ??= detect(dir, repo.root, repo.checkoutFiles()));
}

function askStacks(dir: string, root: string, files: readonly string[]): Detection {
  const facts = readRepository(root, files);
  const offered = partsOf(dir, facts);
  const parts = offered.map((part) => fromTheTop(withoutObjections(part, offered, facts), dir));
  const guesses = parts.flatMap(({ checks }) => checks);
  const setups = [...new Set(parts.flatMap(({ setup }) => setup ?? []))];
  const testers = parts.filter(hasTests).map(({ stack }) => stack);
  return {
    checks: guesses.map(({ runsTests: _runsTests, lacks: _lacks, ...check }) => check),
    ...(setups.length > 0 && { setup: setups.join(" && ") }),
    copy: parts.flatMap(({ copy = [] }) => copy),
    optional: guesses.filter((guess) => !isEssential(guess, guesses)).map(({ name }) => name),
    notices: parts.flatMap(({ notices = [] }) => notices),
    unrun: unrunTests(facts.projectAt(dir).files, testers),
  };
}
