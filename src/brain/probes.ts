// A brain's insides by name: silencing its modules and hidden units, and reading them out.

import { spelling } from "../config/parsing.js";
import { parseRange } from "../config/seeds.js";
import { Layer } from "../engine/generated/layout.js";
import { beneath, ConfigError, didYouMean, quote } from "../errors.js";
import { registry } from "../registry/index.js";
import { type Architecture, modulesOf } from "./architecture.js";
import { LANES, type WiredLayer, type Wiring } from "./wiring.js";

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Of each hidden unit, each proposer's gate and each action's logit. */
export const activityNamesOf = (architecture: Architecture): string[] => [
  ...modulesOf(architecture).flatMap(({ name, layers }) =>
    layers.slice(0, -1).flatMap(({ units }, layer) => upTo(units).map((unit) => `unit_${name}_${layer}_${unit}`)),
  ),
  ...architecture.proposers.map(({ name }) => `gate_${name}`),
  ...registry.actions.map((action) => `logit_${action}`),
];

/** The places of those among the activations, for the first lane. */
export function activityPlacesOf(wiring: Wiring): Int32Array {
  const run = (first: number, count: number) => upTo(count).map((row) => first / 4 + row * LANES);
  return Int32Array.from([
    ...modulesOf(wiring.architecture).flatMap(({ name }) =>
      (wiring.layers.get(name) ?? []).slice(0, -1).flatMap(({ output, units }) => run(output, units)),
    ),
    ...wiring.proposerRows.map(({ gate }) => gate / 4),
    ...run(wiring.rows.logits, registry.actions.length),
  ]);
}

/** MODULE, MODULE.LAYER, or MODULE.LAYER.UNITS with one unit or a range of them. */
function findUnits({ layers: modules }: Wiring, part: unknown) {
  const [, typed = "", layerText, unitsText] = /^([^.]+)(?:\.(\d+)(?:\.(.+))?)?$/.exec(String(part)) ?? [];
  const [name, names] = [spelling(typed), [...modules.keys()]];
  const layers = typeof part === "string" ? modules.get(name) : undefined;
  if (!layers) {
    const expected = `one of ${names.join(", ")}, or units such as ${names[0]}.0.2..5`;
    throw new ConfigError([], `expected ${expected}, got ${quote(part)}; ${didYouMean(typed, names)}`);
  }
  if (layerText === undefined)
    return { whole: name, chosen: layers.map((layer) => ({ layer, units: upTo(layer.units) })) };
  const layer = layers[Number(layerText)];
  if (!layer)
    throw new ConfigError([], `expected a layer of ${name} from 0 to ${layers.length - 1}, got ${quote(part)}`);
  const [first = 0, last = -1] = unitsText === undefined ? [0, layer.units - 1] : (parseRange(unitsText) ?? []);
  if (first > last || last >= layer.units)
    throw new ConfigError([], `expected units from 0 to ${layer.units - 1}, such as 3 or 0..7, got ${quote(part)}`);
  return { chosen: [{ layer, units: upTo(last + 1).slice(first) }] };
}

/** Gives a function that makes a switch for some parts. Switches may overlap, so each row counts those that are on. */
export function silencersOf(wiring: Wiring, activations: Float32Array) {
  const { heap, architecture, proposerRows } = wiring;
  const counts = new Map<WiredLayer, Int32Array>();
  const dropped = new Int32Array(proposerRows.length * LANES);
  const countsOf = (layer: WiredLayer) => {
    const own = counts.get(layer) ?? heap.array(Int32Array, layer.rows * LANES);
    heap.fill(layer.record, Layer, { silences: own.byteOffset, silenceRows: layer.rows });
    counts.set(layer, own);
    return own;
  };
  return (parts: readonly unknown[]) => {
    const found = parts.map((part, index) => beneath([index], () => findUnits(wiring, part)));
    const targets = found.flatMap(({ chosen }) =>
      // An LSTM's unit loses its cell too.
      chosen.map(({ layer, units }) => ({
        own: countsOf(layer),
        rows: layer.rows > layer.units ? [...units, ...units.map((unit) => unit + layer.units)] : units,
      })),
    );
    // A whole proposer loses its reflex too.
    const proposers = [...architecture.proposers.entries()].flatMap(([index, { name }]) =>
      found.some(({ whole }) => whole === name) ? index : [],
    );
    return (lane: number, isOn: boolean) => {
      const change = isOn ? 1 : -1;
      for (const { own, rows } of targets) for (const row of rows) (own[row * LANES + lane] as number) += change;
      for (const index of proposers) {
        (dropped[index * LANES + lane] as number) += change;
        activations[(proposerRows[index]?.kept ?? 0) / 4 + lane] = Number(dropped[index * LANES + lane] === 0);
      }
    };
  };
}
