// An assay, resolved against its graph.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LIMITS } from "../config/limits.js";
import { loadConfig } from "../config/node/load.js";
import { type Change, withChanges } from "../config/overrides.js";
import { parse, spelling } from "../config/parsing.js";
import { checkRates, isRandom, resolveDrives } from "../connectome/drives.js";
import { edgesIn, lesionOf } from "../connectome/lesions.js";
import { nearest, weightOfEdge } from "../connectome/matching.js";
import { type Populations, populationsIn } from "../connectome/populations.js";
import { beneath, ConfigError, didYouMean, quote, SalticidError } from "../errors.js";
import { type Embodiment, HEXAPOD_READINGS, resolveEmbodiment } from "../hexapod/assay.js";
import type { Graph } from "../spiking/graph.js";
import { resolveGraph, type Source } from "../spiking/node/sources.js";
import { checkParameters, type Parameters } from "../spiking/parameters.js";
import { union } from "../spiking/selector.js";
import type { TimedDrive } from "../spiking/simulation.js";
import type { GraphLesion } from "../spiking/simulator.js";
import { compileChecks } from "./checks.js";
import { type AssayConfig, assaySchema, type ClaimSettings, type ConditionSettings, claimSchema } from "./schema.js";
import { expandClaim } from "./templates.js";

const SHIPPED = fileURLToPath(new URL("../../data/assays", import.meta.url));

export interface Condition {
  name: string;
  drive: TimedDrive[];
  lesion: GraphLesion;
  hexapod: Embodiment | undefined;
}

export interface Claim extends ReturnType<typeof compileChecks> {
  name: string;
  steps: number;
  trials: number;
  /** `normal` comes first. */
  conditions: Condition[];
  /** Whether nothing random enters it. */
  exact: boolean;
}

export interface Assay {
  title: string;
  graph: Graph;
  populations: Populations;
  parameters: Parameters;
  seed: number;
  claims: Claim[];
  /** The config with every default and every population that it uses, but without the path of a snapshot. */
  settings: Record<string, unknown>;
  fromSnapshot: boolean;
}

const joinLesions = (lesions: readonly GraphLesion[]): GraphLesion => ({
  silence: union(lesions.map(({ silence }) => silence)),
  ablate: union(lesions.map(({ ablate }) => ablate)),
  edges: Int32Array.from(lesions.flatMap(({ edges }) => [...edges])),
  factors: Float64Array.from(lesions.flatMap(({ factors }) => [...factors])),
});

/** A pathway that is not there is a finding, so a cut may find no edge. */
function lesionIn(source: Source, { matched_cut, ...given }: ConditionSettings): GraphLesion {
  const { graph } = source;
  const own = lesionOf(source, given, true);
  if (!matched_cut) return own;
  const edges = beneath(["matched_cut"], () => {
    const like = new Set(beneath(["like"], () => edgesIn(graph, matched_cut.like)));
    const others = beneath(["among"], () => edgesIn(graph, matched_cut.among)).filter((edge) => !like.has(edge));
    return Int32Array.from(nearest(like, others, (edge) => weightOfEdge(graph, edge), "other edges"));
  });
  return joinLesions([own, { ...own, edges, factors: new Float64Array(edges.length) }]);
}

function resolveClaim(
  claim: ClaimSettings,
  source: Source,
  assay: Pick<Assay, "populations" | "parameters"> & { steps?: number | undefined; trials: number },
): Claim {
  const { populations, parameters } = assay;
  const { name, steps = assay.steps, trials = assay.trials } = claim;
  if (steps === undefined) throw new ConfigError(["steps"], "expected how many to play, got nothing");
  const reserved = ["normal", "replay", "size", "timing", "angle"].find((own) => claim.conditions.has(own));
  if (reserved)
    throw new ConfigError(["conditions", reserved], "expected another name, as that one has a meaning of its own");
  const driveOf = (given: ConditionSettings["drive"] = []) =>
    beneath(["drive"], () => {
      const drive = resolveDrives(source.graph, given, { ...parameters, steps });
      checkRates(source.graph, drive, parameters.dt_ms);
      return drive;
    });
  const bodyOf = (changes?: object) =>
    beneath(["hexapod"], () => {
      if (changes && !claim.hexapod) throw new ConfigError([], "expected `hexapod` in the claim too");
      return claim.hexapod && resolveEmbodiment({ ...claim.hexapod, ...changes }, populations, parameters, steps);
    });
  const normal = { name: "normal", drive: driveOf(claim.drive), lesion: lesionIn(source, claim), hexapod: bodyOf() };
  const others = [...claim.conditions].map(([own, given]) =>
    beneath(["conditions", own], () => ({
      name: own,
      drive: given.drive ? driveOf(given.drive) : normal.drive,
      lesion: joinLesions([normal.lesion, lesionIn(source, given)]),
      hexapod: bodyOf(given.hexapod),
    })),
  );
  const conditions = [normal, ...others];
  const exact = !conditions.some(({ drive }) => drive.some((own) => isRandom(own, parameters.dt_ms)));
  const checks = compileChecks(
    claim,
    conditions.map((own) => own.name),
    populations,
    claim.hexapod ? HEXAPOD_READINGS : [],
  );
  return { name, steps, trials: exact ? 1 : trials, conditions, exact, ...checks };
}

/** Paths are relative to `folder`. */
export async function resolveAssay(config: unknown, folder: string): Promise<Assay> {
  const { populations_from, snapshot, ...given } = parse(assaySchema, config);
  const source = resolveGraph({ ...given, snapshot }, folder);
  const populations = await populationsIn(source.graph, { ...given, populations_from }, folder);
  for (const name of given.populations.keys()) populations.find(name);
  const parameters = beneath(["parameters"], () => checkParameters(given.parameters));

  const names = new Set<string>();
  const claims = given.claims.flatMap((template, at) =>
    beneath(["claims", at], () =>
      expandClaim(template).map((filled) => {
        const claim = resolveClaim(
          parse(claimSchema, filled),
          { ...source, graph: populations.graph },
          { ...given, populations, parameters },
        );
        if (names.size === names.add(claim.name).size)
          throw new ConfigError(["name"], `expected each name once, got ${quote(claim.name)} twice`);
        if (names.size > LIMITS.claims)
          throw new ConfigError([], `expected at most ${LIMITS.claims} claims in all, got more`);
        return claim;
      }),
    ),
  );
  const used = [...populations.selectors].filter(([name]) => populations.found.has(name));
  return {
    title: given.title ?? "A connectome assay",
    graph: source.graph,
    populations,
    parameters,
    seed: given.seed,
    claims,
    settings: JSON.parse(JSON.stringify({ ...given, populations: Object.fromEntries(used) })),
    fromSnapshot: snapshot !== undefined,
  };
}

export const shippedAssays = () => readdirSync(SHIPPED).flatMap((file) => /^(.+)\.yaml$/.exec(file)?.[1] ?? []);

/** `source` may be the name of one that ships, or the path of a YAML or JSON file. */
export function loadAssay(source: AssayConfig | string, flags: readonly Change[] = []): Promise<Assay> {
  const isName = typeof source === "string" && /^[\w -]+$/.test(source);
  const name = isName && shippedAssays().find((own) => own === spelling(source));
  if (isName && !name && !existsSync(source))
    throw new SalticidError(
      "BAD_ARGUMENT",
      `expected a file or one of ${shippedAssays().join(", ")}, got ${quote(source)}; ${didYouMean(source, shippedAssays())}`,
    );
  return loadConfig(name ? join(SHIPPED, `${name}.yaml`) : source, flags, (config, folder, changes) =>
    resolveAssay(withChanges(config, changes), folder),
  );
}
