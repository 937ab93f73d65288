import { anyOf } from "../shared/patterns.ts";
import type { Output } from "../stack.ts";

export const output: Output = {
  unconfigured: anyOf(
    /mypy: error: (Missing target module|Cannot find config file)/,
    /No `pyproject\.toml` found|Poetry could not find a pyproject\.toml/,
  ),
};
