import { tablesNamed, tomlManifest } from "../common/tables.ts";

const onAnyTarget = (...tables: string[]): string[] => tables.flatMap((table) => [table, `target.*.${table}`]);

export const cargoToml = tomlManifest({
  name: "Cargo.toml",
  checkTables: tablesNamed(
    /(workspace\.)?lints/,
    /profile\.(test|dev\.(.+\.)?(debug-assertions|overflow-checks))/,
    /(lib|(bin|test)\.\d+)\.((doc)?test|harness)/,
    /test\.\d+\.required-features|package\.autotests/,
  ),
  dependencies: [
    onAnyTarget("dependencies", "dev-dependencies"),
    onAnyTarget("build-dependencies"),
    ["workspace.dependencies"],
  ],
  installed: ["package.name", "features", "patch", "replace", "workspace.members", "workspace.exclude"],
});
