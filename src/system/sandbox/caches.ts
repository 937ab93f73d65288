// Package caches. Only the download stores are shared with the user, never a tool's bin folder or configuration.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { digest } from "../../core/text.ts";
import { onPath } from "../files.ts";
import { type Rule, rulesFor } from "./rules.ts";

interface Caches {
  /** The folders are made, if missing, when one of these programs is installed. */
  programs: string[];
  shared: (string | undefined)[];
  /** Folders of ready-to-run programs that the tool must write. The sandbox keeps its own. */
  own?: string[];
}

export function cacheHome(): string {
  return process.env.XDG_CACHE_HOME || join(homedir(), process.platform === "darwin" ? "Library/Caches" : ".cache");
}

function table(): Caches[] {
  const { env } = process;
  const at = (base: string, ...names: string[]): string[] => names.map((name) => join(base, name));
  const home = (...names: string[]): string[] => at(homedir(), ...names);
  const cache = (...names: string[]): string[] => at(cacheHome(), ...names);
  const folder = (value: string | undefined, usual: string): string => value || join(homedir(), usual);
  const npm = folder(env.npm_config_cache ?? env.NPM_CONFIG_CACHE, ".npm");
  const data = folder(env.XDG_DATA_HOME, process.platform === "darwin" ? "Library" : ".local/share");
  const pnpm = env.PNPM_HOME || join(data, "pnpm");
  const go = folder(env.GOPATH?.split(delimiter)[0], "go");
  const gradle = folder(env.GRADLE_USER_HOME, ".gradle");
  return [
    { programs: ["npm"], shared: at(npm, "_cacache", "_logs"), own: at(npm, "_npx", "_prebuilds", "_libvips") },
    { programs: ["npm"], shared: [], own: cache("node-gyp") },
    { programs: ["pnpm"], shared: at(pnpm, "store"), own: [...cache("pnpm"), ...at(pnpm, ".tools")] },
    { programs: ["yarn"], shared: [env.YARN_CACHE_FOLDER, ...cache("yarn"), ...home(".yarn/berry")] },
    { programs: ["pnpm", "yarn"], shared: [], own: [env.COREPACK_HOME || join(cacheHome(), "node/corepack")] },
    { programs: ["bun"], shared: [env.BUN_INSTALL_CACHE_DIR, ...at(folder(env.BUN_INSTALL, ".bun"), "install/cache")] },
    { programs: ["deno"], shared: [env.DENO_DIR, ...cache("deno")] },
    { programs: ["pip", "pip3"], shared: [env.PIP_CACHE_DIR, ...cache("pip")] },
    { programs: ["uv"], shared: [], own: [env.UV_CACHE_DIR || join(cacheHome(), "uv")] },
    { programs: ["poetry"], shared: [], own: cache("pypoetry") },
    { programs: ["pre-commit"], shared: [], own: cache("pre-commit") },
    {
      programs: ["go"],
      shared: [env.GOCACHE, env.GOMODCACHE, ...cache("go-build"), ...at(go, "pkg/mod", "pkg/sumdb")],
    },
    { programs: ["golangci-lint", "staticcheck"], shared: cache("golangci-lint", "staticcheck") },
    { programs: ["cargo"], shared: at(folder(env.CARGO_HOME, ".cargo"), "registry", "git") },
    { programs: ["java"], shared: home(".m2/repository"), own: home(".m2/wrapper") },
    { programs: ["java"], shared: at(gradle, "caches"), own: [gradle] },
    { programs: ["sbt"], shared: [...cache("coursier"), ...home(".ivy2/cache")], own: home(".sbt") },
    { programs: ["dotnet"], shared: [env.NUGET_PACKAGES, ...home(".nuget/packages"), ...at(data, "NuGet")] },
    { programs: ["composer"], shared: cache("composer") },
    { programs: ["bundle"], shared: home(".bundle/cache") },
    { programs: ["mix"], shared: home(".hex/packages") },
    { programs: ["zig"], shared: cache("zig") },
    { programs: ["ccache"], shared: [env.CCACHE_DIR, ...cache("ccache")] },
  ];
}

/** `store` is where the sandbox's own caches are kept. */
export function cacheRules(store: string): Rule[] {
  return table().flatMap(({ programs, shared, own }) => {
    const installed = programs.some((program) => onPath(program));
    const standIns = rulesFor("write", own).map((rule) => ({ ...rule, standIn: join(store, digest(rule.path)) }));
    return [...rulesFor("write", shared), ...standIns].filter(({ path }) => installed || existsSync(path));
  });
}
