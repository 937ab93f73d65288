export type { Result } from "../stacks/report.ts";
