import { Parser, type FinalResults, type Result as Point } from "tap-parser";
import { stringify } from "yaml";
import type { Report, Result } from "../../stacks/report.ts";

/** Top-level test points count. The subtests that failed go into their parent's detail. */
export function readTap(text: string): Report {
  const report: Report = { tool: "TAP", results: [], finished: false };
  const explain = ({ name, diag }: Point): string => `${name}\n${diag ? stringify(diag) : ""}`;
  let below: string[] = [];
  const listenBelow = (child: Parser): void => {
    child.on("child", listenBelow).on("assert", (point: Point) => point.ok || point.todo || below.push(explain(point)));
  };
  new Parser()
    .on("child", listenBelow)
    .on("assert", (point: Point) => {
      const result: Result = {
        status: point.skip || point.todo ? "skipped" : "passed",
        names: [point.name || "unnamed"],
      };
      const { message, error } = (point.diag ?? {}) as Record<string, unknown>;
      const said = [message, error].find((value) => typeof value === "string");
      const failed = result.status === "passed" && !point.ok;
      report.results.push(
        failed ? { ...result, status: "failed", message: said, detail: [...below, explain(point)].join("\n") } : result,
      );
      below = [];
    })
    .on("complete", ({ bailout, plan }: FinalResults) => {
      // tap-parser makes up an empty plan for text that has none.
      const isPlanned = /^\d+\.\.\d+/m.test(text);
      report.finished = isPlanned && !bailout && (plan.end ?? 0) - (plan.start ?? 0) + 1 === report.results.length;
    })
    .end(text);
  return report;
}
