// Imported first by the command. Under `ulimit -v`, Node must be started without the 10 GiB of guard pages around each
// WebAssembly memory, so the process replaces itself.

import { isAddressSpaceLimited } from "../../system/address-space.js";

const FLAG = "--disable-wasm-trap-handler";

const { execve, execPath, execArgv, argv, env } = process;

// Only the standard streams outlive `execve`, so a process that was handed any other file stays as it is.
const holdsOtherFiles = process.channel !== undefined || argv.some((word) => word.startsWith("--shared-fd"));

if (isAddressSpaceLimited && execve && !execArgv.includes(FLAG) && !holdsOtherFiles)
  execve(execPath, [execPath, FLAG, ...execArgv, ...argv.slice(1)], env);
