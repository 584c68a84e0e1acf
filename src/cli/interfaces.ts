import { choice, parse } from "../config/parsing.js";
import { beneath } from "../errors.js";
import { registry } from "../registry/index.js";
import { formatTable, printJson } from "./output.js";

const AUDIT = [...registry.audit, ...registry.retina];

function describeSignals(signals: readonly { name: string; min: number; max: number }[]): string {
  const rows = signals.map(({ name, min, max }) => {
    const { source = "", description = "", privileged } = AUDIT.find((signal) => signal.name === name) ?? {};
    return [name, `${min} to ${max}`, source, privileged ? `${description} (privileged: ${privileged})` : description];
  });
  return formatTable([["signal", "range", "source", "meaning"], ...rows], 4);
}

export function run(name: string | undefined, { audit, json }: { audit?: boolean; json?: boolean }): void {
  const { interfaces, fingerprint, contract, compatibility, actions, signals } = registry;
  if (name !== undefined) {
    const wanted = beneath(["interface"], () => parse(choice(interfaces.map((entry) => entry.name)), name));
    const chosen = interfaces.find((entry) => entry.name === wanted);
    if (json) printJson(chosen);
    else console.log(describeSignals(chosen?.signals ?? []));
  } else if (json) {
    const versions = { schema_version: registry.schemaVersion, fingerprint, contract, compatibility };
    printJson({
      ...versions,
      actions,
      signals,
      reward_components: registry.rewardComponents,
      interfaces,
      audit: registry.audit,
      retina: registry.retina,
    });
  } else if (audit) console.log(describeSignals(AUDIT));
  else {
    const rows = interfaces.map((entry) => [
      entry.name,
      entry.observation_key,
      entry.parent ? "variant" : entry.role,
      `${entry.version}`,
      `${entry.signals.length}`,
    ]);
    console.log(formatTable([["interface", "key", "kind", "version", "signals"], ...rows], 3));
    console.log(`\n${signals.length} signals, ${actions.length} actions; fingerprint ${fingerprint}`);
  }
}
