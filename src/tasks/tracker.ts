// What beads and Backlog.md have in common: issues that name their parent and their blockers by id, in any order.
import { clip } from "../core/text.ts";
import { ancestorsOf, type Entry } from "./entry.ts";

export interface Issue {
  entry: Entry & { id: string };
  description: string;
  parent?: string;
  blockers: string[];
}

const LONGEST_PARENT_DESCRIPTION = 2000;

/** What waits for an issue that is put off, or is part of one, is put off too: its tracker would not offer it. */
function putOffWaiting(waiters: Map<Entry, Entry[]>): void {
  const putOff = new Set([...waiters.keys()].filter(({ optional, done }) => optional && !done));
  for (const entry of putOff) {
    entry.optional = true;
    for (const waiter of waiters.get(entry) ?? []) if (!waiter.done) putOff.add(waiter);
  }
}

/** `key` makes two spellings of an id equal. An id that no issue has was archived or lies elsewhere, and blocks nothing. */
export function linked(issues: readonly Issue[], key = (id: string): string => id): Entry[] {
  const byId = new Map(issues.map((issue) => [key(issue.entry.id), issue]));
  const waiters = new Map<Entry, Entry[]>(issues.map(({ entry }) => [entry, []]));
  for (const { entry, parent, blockers } of issues) {
    const above = parent === undefined ? undefined : byId.get(key(parent));
    if (above && ![above.entry, ...ancestorsOf(above.entry)].includes(entry)) {
      const context = `Under: ${above.entry.title}\n\n${clip(above.description, LONGEST_PARENT_DESCRIPTION)}`;
      entry.parent = above.entry;
      entry.text = `${context.trim()}\n\n${entry.text}`;
      waiters.get(above.entry)?.push(entry);
    }
    // Links among finished issues are history, and a cycle there must not stop today's work.
    for (const id of entry.done ? [] : blockers) {
      const blocker = byId.get(key(id))?.entry;
      if (!blocker) continue;
      entry.needs.push({ name: blocker.id, certain: true });
      waiters.get(blocker)?.push(entry);
    }
  }
  putOffWaiting(waiters);
  return issues.map(({ entry }) => entry);
}
