// Imported first by the command. Under `ulimit -v`, Node 22 and later must be started without the
// guard pages of WebAssembly memories, so the process replaces itself. For Node 20, see memory.ts.

import { isAddressSpaceLimited } from "../../system/address-space.js";

const FLAG = "--disable-wasm-trap-handler";

const { execve, execPath, execArgv, argv, env } = process as NodeJS.Process & {
  execve?: (file: string, args: string[], env: NodeJS.ProcessEnv) => never;
};

// Only the standard streams outlive `execve`, so a process that was handed any other file stays as it is.
const holdsOtherFiles = process.channel !== undefined || argv.some((word) => word.startsWith("--shared-fd"));

if (isAddressSpaceLimited && execve && !execArgv.includes(FLAG) && !holdsOtherFiles)
  execve(execPath, [execPath, FLAG, ...execArgv, ...argv.slice(1)], env);
