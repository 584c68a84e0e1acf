// What `#kernels` is in a browser, where the builds have to be fetched before anything asks for one.

import type { Build } from "../kernel.js";

export { createMemory } from "../memory.js";

const modules = new Map<Build, WebAssembly.Module>();

export async function fetchFile(name: string): Promise<Uint8Array<ArrayBuffer>> {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} could not be loaded: ${response.status} ${response.statusText}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** From bytes, since a plain host may not know the type that streaming needs. */
export const fetchKernels = () =>
  Promise.all(
    (["full", "spiking"] as const).map(async (build) =>
      modules.set(build, await WebAssembly.compile(await fetchFile(`kernel-${build}.wasm`))),
    ),
  );

export const loadKernel = (build: Build) => modules.get(build) as WebAssembly.Module;
