#!/usr/bin/env bash
# test/install.sh TARBALL-OR-GIT-URL
# Installs the package in an empty folder, and uses its command, its typed library and its viewer.
set -euo pipefail
tsc=$(realpath "$(dirname "$0")/../node_modules/.bin/tsc")
feather=$(realpath "$(dirname "$0")/fixtures/ring.feather")
folder=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$folder"' EXIT
cd "$folder"
echo '{ "type": "module" }' > package.json
npm install --no-audit --no-fund --loglevel=error "$1"
megabytes=$(du -sm node_modules | cut -f1)
echo "The install takes $megabytes MB."
test "$megabytes" -lt 30
npm install --no-audit --no-fund --loglevel=error @types/node
PATH="$folder/node_modules/.bin:$PATH"

test ! -e node_modules/bullmq
salticid sweep --seeds 0..19999 --policy trained --threads 2 --out results >/dev/null
salticid verify results
salticid report results
salticid sweep --seeds 0 --policy circuit >/dev/null
salticid sweep --seeds 0 --policy node_modules/salticid/examples/policies/run-and-tumble.js >/dev/null
salticid connectome import "$feather" --out ring.connectome >/dev/null
(salticid worker --queue redis://127.0.0.1:1 2>&1 || true) | grep -q "npm install bullmq ioredis"

cat > use.ts <<'END'
import assert from "node:assert";
import { registry, sweep, VectorEnv } from "salticid";

const env = await VectorEnv.create({ envs: 2048, threads: 2, world: { noise: "low", extensions: { control: {} } } });
env.reset({ seed: 1 });
env.step(new Uint8Array(env.envs));
assert.equal(env.observations.length, 2048 * registry.signals.length);
await env.close();
const rate: number | undefined = (await sweep({ seeds: "0..99" })).conditions[0]?.survival_rate;
assert.ok(rate && rate > 0.7);
// @ts-expect-error The types know the noise levels.
await assert.rejects(VectorEnv.create({ world: { noise: "loud" } }));
END
"$tsc" --strict --module nodenext --target es2025 --types node use.ts
node use.js

exec 3< <(exec salticid view results --json)
viewer=$!
read -r address <&3
url=$(node -p 'JSON.parse(process.argv[1]).url' "$address")
flags=(--headless --disable-background-networking --disable-component-update --user-data-dir="$folder/profile")
if [ "$(id -u)" = 0 ]; then flags+=(--no-sandbox); fi
page=$(chromium "${flags[@]}" --virtual-time-budget=20000 --dump-dom "$url#step=999" 2>/dev/null)
kill "$viewer"
grep -q 'data-outcome="survived"' <<<"$page"
echo "It installs and works on Node $(node --version)."
