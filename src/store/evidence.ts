// Full evidence is too large for the journal, so it sits beside it, named by its content.
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { LRUCache } from "lru-cache";
import type { CheckEvidence, Evidence } from "../core/evidence.ts";
import type { CheckSummary, Measurement } from "../core/measurement.ts";
import { digest } from "../core/text.ts";
import { writeWhole } from "../system/files.ts";
import { redactedJson } from "../system/secrets.ts";
import type { RunFolder } from "./folder.ts";
import { migrateEvidence } from "./migrate.ts";

/** The last few are remembered, and fewer where they name many tests. */
const REMEMBERED = { max: 32, maxSize: 400_000 };
const weightOf = ({ passed, skipped, failures }: CheckEvidence): number =>
  Math.min(1 + passed.length + skipped.length + failures.length, REMEMBERED.maxSize / 4);

export class EvidenceStore {
  readonly #folder: string;
  readonly #logs: string;
  readonly #recent = new LRUCache<string, CheckEvidence>({
    ...REMEMBERED,
    sizeCalculation: weightOf,
    memoMethod: (id) => migrateEvidence(JSON.parse(gunzipSync(readFileSync(this.path(id))).toString())),
  });
  readonly #summaries = new WeakMap<CheckEvidence, CheckSummary>();

  constructor({ path, logs }: RunFolder) {
    this.#logs = logs;
    this.#folder = join(path, "evidence");
  }

  path(id: string): string {
    return join(this.#folder, `${id}.json.gz`);
  }

  /** A run that came from another machine has only the evidence that a resume needs. */
  has(id: string): boolean {
    return existsSync(this.path(id));
  }

  save(evidence: CheckEvidence): CheckSummary {
    const saved = this.#summaries.get(evidence);
    if (saved) return saved;
    const { name, status, exitCode, value, hollow, refusal, log, ms, passed, failures, skipped } = evidence;
    const json = redactedJson({ ...evidence, log: undefined, ms: 0 });
    const id = digest(json);
    if (!this.has(id)) writeWhole(this.path(id), gzipSync(json, { level: 1 }));
    const counts = { passed: passed.length, failed: failures.length, skipped: skipped.length };
    const summary = {
      name,
      status,
      exitCode,
      value,
      hollow,
      refusal,
      log: log && basename(log),
      ms,
      ...counts,
      evidence: id,
    };
    this.#summaries.set(evidence, summary);
    return summary;
  }

  get(id: string): CheckEvidence {
    return this.#recent.memo(id);
  }

  load(summary: CheckSummary): CheckEvidence {
    const log = summary.log && join(this.#logs, summary.log);
    const evidence = { ...this.get(summary.evidence), log: log && existsSync(log) ? log : undefined, ms: summary.ms };
    this.#summaries.set(evidence, summary);
    return evidence;
  }

  /** With `ifHere`, leaves out what stayed on another machine. */
  of(measurement: Measurement | undefined, ifHere = false): Evidence {
    const checks = measurement?.checks.filter(({ evidence }) => !ifHere || this.has(evidence)) ?? [];
    return checks.map((summary) => this.load(summary));
  }
}
