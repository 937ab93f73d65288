// The sources of a run's settings. Flags win over a job, and a job over the top of pawl.yaml.
import { realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { Refusal } from "../core/errors.ts";
import { some } from "../core/text.ts";
import type { Loaded } from "./load.ts";
import type { Layer } from "./schema.ts";

/** From the weakest to the strongest. The paths of `prompt` and `tasks` are absolute. */
export type Layers = readonly [file: Layer, job: Layer, flags: Layer];

export function defined<T extends object>(object: T): Partial<T> {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as Partial<T>;
}

function withPathsFrom(dir: string, layer: Layer): Layer {
  const { prompt, tasks } = layer;
  return defined({ ...layer, prompt: prompt && resolve(dir, prompt), tasks: tasks && resolve(dir, tasks) });
}

export function layersOf({ config, path, dir }: Loaded, request: { cwd: string; flags: Layer; job?: string }): Layers {
  const job = request.job === undefined ? {} : config.jobs?.[request.job];
  if (!job) {
    const names = some(Object.keys(config.jobs ?? {}), 10) || "none";
    throw new Refusal(`There is no job "${request.job}". The jobs: ${names}.`);
  }
  const besideFile = dirname(path ?? dir);
  return [
    withPathsFrom(besideFile, config),
    withPathsFrom(besideFile, job),
    withPathsFrom(realpathSync(request.cwd), request.flags),
  ];
}

/** Each key as the strongest layer that has it gives it. */
export function strongest(layers: readonly Layer[]): Layer {
  return Object.assign({}, ...layers);
}

/** The same for the keys inside one key: `--max-cost` leaves the file's other limits as they are. */
export function strongestIn<Key extends "limits" | "approve" | "hooks" | "permissions" | "notify">(
  layers: Layers,
  key: Key,
): NonNullable<Layer[Key]> {
  return Object.assign({}, ...layers.map((layer) => defined(layer[key] ?? {})));
}

/** `--sandbox` turns it on, and leaves its bounds as the file has them. */
export function wantedSandbox(layers: Layers): Layer["sandbox"] {
  const { sandbox } = strongest(layers);
  if (sandbox !== true) return sandbox;
  return layers.findLast((layer) => typeof layer.sandbox === "object")?.sandbox ?? true;
}
