// Commands are written for the user's checkout and run in a workspace, where `../secret/check.sh` leads nowhere.
import { existsSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, resolve } from "node:path";
import { shellWord } from "../core/text.ts";
import type { Checkout } from "../stacks/stack.ts";
import { isWithin } from "../system/files.ts";

const PATH_WORD = /"([^"$`]*\/[^"$`]*)"|'([^']*\/[^']*)'|[^\s"'=;&|<>()]*\/[^\s"';&|<>()]*/g;
const SYSTEM = /^\/(usr|s?bin|lib\w*|etc|dev|proc|nix)\/|\/bin\/[^/]+$/;

/**
 * The line with each path that leads out of the repository made absolute, and those paths.
 * Given `workspaceDir`, the same goes for a program that only the user's checkout has.
 */
export function anchor(line: string, user: Checkout, workspaceDir?: string): { line: string; paths: string[] } {
  const paths: string[] = [];
  const anchored = line.replaceAll(
    PATH_WORD,
    (whole, double: string | undefined, single: string | undefined, at: number) => {
      const word = double ?? single ?? whole;
      const path = resolve(user.dir, word.replace(/^~(?=\/)/, homedir()));
      // Further along the line, such a path may be build output that the check is about to make.
      const isProgram = /^(\S+ +)?$/.test(line.slice(0, at));
      const onlyTheUsers = workspaceDir !== undefined && isProgram && !existsSync(resolve(workspaceDir, word));
      const isPath = word.startsWith("../") || (workspaceDir !== undefined && word.length > 1);
      if (!isPath || !existsSync(path) || (isWithin(user.root, path) && !onlyTheUsers)) return whole;
      paths.push(path);
      return shellWord(path);
    },
  );
  return { line: anchored, paths };
}

/** What to put out of the agent's reach for a hidden check: each file that it names, with its folder if that is its own. */
export function hiddenPaths(line: string, user: Checkout, workspaceDir: string): string[] {
  const shared = (path: string): boolean => [user.dir, homedir(), tmpdir()].some((inner) => isWithin(path, inner));
  const named = anchor(line, user, workspaceDir).paths.filter((path) => !SYSTEM.test(path) && !shared(path));
  const widen = (path: string): boolean => statSync(path).isFile() && !shared(dirname(path));
  return named.map((path) => (widen(path) ? dirname(path) : path));
}
