// A neuron's role, from the superclass that a data set gives it.

import { spelling } from "../config/parsing.js";

const ROLES: [RegExp, string][] = [
  [/(^|_)sensor(y|ies)(_|$)/, "sensory"],
  [/(^|(?<!pre)_)motor(_neurons?)?(_tbc)?$/, "motor"],
  [/^(descending(s|_neurons?)?(_tbc)?|dvncs)$/, "descending"],
  [/^ascending(s|_neurons?)?(_tbc)?$/, "ascending"],
  [/./, "interneuron"],
];

export function roleOf(superclass: string): string {
  const name = spelling(superclass);
  return ROLES.find(([pattern]) => pattern.test(name))?.[1] ?? "";
}
