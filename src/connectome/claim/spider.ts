// The spider as the subject of a claim.

import { resolveWorldWithFiles } from "../../config/node/map-file.js";
import type { World } from "../../config/world.js";
import { beneath, ConfigError } from "../../errors.js";
import { PolicyLoader } from "../../policies/node/loader.js";
import { controllerOf } from "../../policies/spiking.js";
import type { Policy } from "../../rollout/policy.js";
import { OUTCOMES } from "../../rollout/rows.js";
import { EpisodeRunner } from "../../rollout/runner.js";
import { Body } from "../../spiking/body.js";
import { decodePolicy, isSpiking, type SpikingPolicy } from "../../spiking/policy-file.js";
import type { Subject } from "./claim.js";
import { type Creature, type Curriculum, lifeRunner } from "./life.js";

const gusty = (...worlds: object[]) => worlds.map((world) => ({ gust_depth: 0.5, ...world }));

const USUAL_WORLDS = {
  training: gusty({}),
  food: gusty({ map: "exposed_feeding_ground" }, { map: "two_shelters" }),
  threat: gusty(
    { map: "exposed_feeding_ground", predators: ["olfactory_hunter"] },
    { map: "two_shelters", predators: ["visual_hunter"] },
  ),
};

/** `policy` is a mapping file, or "circuit". */
export function spiderSubject(policy: string): Subject<World, SpikingPolicy> {
  const loader = new PolicyLoader();
  const agent = beneath(["policy"], () => loader.find(policy));
  const bytes = loader.models[agent.model ?? ""];
  const body = bytes && isSpiking(bytes) ? decodePolicy(bytes) : undefined;
  if (!body?.anatomy) throw new ConfigError(["policy"], `expected a mapping with \`learning\`, got ${agent.policy}`);
  if (body.learned || body.learn === false)
    throw new ConfigError(
      ["policy"],
      "expected a mapping that learns from birth, without `learning.load` or `learn: false`",
    );
  return {
    name: agent.policy,
    sha256: agent.model as string,
    graph: body.graph,
    anatomy: body.anatomy,
    body,
    runner: new URL(import.meta.url),
    usualWorlds: USUAL_WORLDS,
    resolveWorld: resolveWorldWithFiles,
    hasSteadySmell: ({ gust_depth }) => gust_depth === 0,
  };
}

export default (curriculum: Curriculum<World, SpikingPolicy>) =>
  lifeRunner(curriculum, (graph, lesion, seed): Creature<World> => {
    const body = new Body({ ...curriculum.body, graph, anatomy: curriculum.anatomy }, lesion);
    const all = Object.values(curriculum.worlds).flat();
    // This life passes through several worlds, so its episodes are asked for one by one, and the body remembers.
    const policy: Policy = {
      extensions: [],
      lanes: 1,
      learns: false,
      cost: 1,
      install: ({ arrays }) => controllerOf(body, arrays.actions),
    };
    const runner = new EpisodeRunner(
      all.map((world) => ({ policy, lesion: [], world: { ...world, extensions: { lifetime: 1 } } })),
    );
    return {
      simulator: body.network,
      mushroom: body.mushroom,
      play(world, episode, learn) {
        body.learns = learn;
        const rows = runner.play({ seed: Uint32Array.of(seed), episode: Uint32Array.of(episode) }, [
          all.indexOf(world),
        ]);
        const [ticks = 0, food = 0, bites = 0] = [rows.ticks[0], rows.meals[0], rows.bites[0]];
        const isCutShort = OUTCOMES[rows.outcome[0] ?? 0] === "survived" && ticks < world.max_ticks;
        return { food, threat: -bites / ticks, isCutShort, outcome: [ticks, rows.return[0]] };
      },
    };
  });
