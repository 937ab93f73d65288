import type { Program } from "../stack.ts";

/** A tool's format may change only where nothing reads its output. */
export function mayFormat(programs: readonly Program[], tool: string): boolean {
  const runs = programs.filter(({ name }) => name === tool);
  return runs.length > 0 && !runs.some(({ consumed }) => consumed);
}

/** Whether the line sets the variable itself, and so overwrites what a probe put there. */
export function setsVariable(programs: readonly Program[], variable: string): boolean {
  return programs.some(({ variables }) => variable in variables);
}
