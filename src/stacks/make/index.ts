// Make, and the task runners and build systems that serve any language.
import { anyOf, named } from "../shared/patterns.ts";
import type { Stack } from "../stack.ts";

export const make: Stack = {
  files: {
    settings: named(
      /(GNUm|[Mm])akefile|[^/]+\.mk|\.?[Jj]ustfile|Taskfile\.ya?ml/,
      /(BUILD|WORKSPACE)(\.bazel)?|MODULE\.bazel|\.bazelrc|[^/]+\.bzl/,
    ),
  },
  output: {
    // A target that another one needs is a missing source file.
    unconfigured: anyOf(/no makefile found/, /No rule to make target [`'][^']*'(?!, needed by)/),
  },
};
