import { distance } from "fastest-levenshtein";

export type ErrorCode =
  | "BAD_CONFIG"
  | "BAD_ARGUMENT"
  | "BAD_CALL_ORDER"
  | "BAD_FILE"
  | "INCOMPATIBLE"
  | "BAD_FRAME"
  | "IN_USE"
  | "WRITE_FAILED"
  | "DOWNLOAD_FAILED"
  | "OUT_OF_MEMORY"
  | "POLICY_FAILED"
  | "WORKER_FAILED";

/** Every error that salticid raises on purpose. Tell them apart by `code`; the wording may change. */
export class SalticidError extends Error {
  override name = "SalticidError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export type KeyPath = readonly (string | number)[];

/** A mistake at one place in a config, a plan or a set of options. */
export class ConfigError extends SalticidError {
  constructor(
    readonly path: KeyPath,
    readonly problem: string,
  ) {
    const place = path
      .map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`))
      .join("")
      .replace(/^\./, "");
    super("BAD_CONFIG", place ? `${place}: ${problem}` : problem);
  }
}

export function movedBeneath(path: KeyPath, error: unknown): unknown {
  return error instanceof ConfigError ? new ConfigError([...path, ...error.path], error.problem) : error;
}

/** Runs `work`, moving any config mistake that it finds to beneath `path`. */
export function beneath<T>(path: KeyPath, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw movedBeneath(path, error);
  }
}

/** A queue's address can end up in any message, by way of a mistyped flag. The @ of "+@all" ends no password. */
export const withoutPasswords = (text: string) =>
  text.replace(/\b(?!file:)([a-z]{2,10}:\/{1,2}).*(?<! [+-]|: )@/gi, "$1").replace(/([?&]password=).*/gi, "$1…");

/** A value as a message quotes it: short, and with text told apart from numbers. */
export function quote(value: unknown): string {
  if (value === undefined) return "nothing";
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `a list of ${(value as unknown[]).length}`;
  if (typeof value === "object" && value !== null) return "a set of keys";
  const text = typeof value === "string" ? JSON.stringify(withoutPasswords(value)) : String(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

export function didYouMean(word: string, known: readonly string[], suggestions = 1): string {
  if (known.length === 0) return "expected none here";
  const typed = word.slice(0, 100).toLowerCase();
  const cost = (candidate: string) =>
    distance(typed, candidate.toLowerCase()) / (candidate.toLowerCase().includes(typed) ? 4 : 1);
  const costs = [...new Set(known)].map((candidate) => ({ name: `"${candidate}"`, cost: cost(candidate) }));
  const [nearest, ...others] = costs
    .sort((a, b) => a.cost - b.cost)
    .slice(0, suggestions)
    .map(({ name }) => name);
  return `did you mean ${nearest}?${others.length > 0 ? ` Next nearest: ${others.join(", ")}` : ""}`;
}

/** Node gives these no description of its own. */
const NETWORK_REASONS: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ECONNRESET: "the connection was reset",
  ETIMEDOUT: "it does not answer",
  ENOTFOUND: "no such host",
  EAI_AGAIN: "the host's name could not be looked up",
  EHOSTUNREACH: "no route to the host",
  ENETUNREACH: "no route to the network",
};

type SystemError = Error & Partial<Record<"syscall" | "code" | "path" | "address" | "hostname" | "port", string>>;

/** An error of the operating system in plain words, with the file or address that it concerns. */
export function systemProblemOf(error: unknown) {
  if (!(error instanceof Error && "syscall" in error)) return undefined;
  const { message, syscall, code = "", path, hostname, address = hostname, port } = error as SystemError;
  const place = path ?? (port ? `${address}:${port}` : address);
  // Node words them as "ENOSPC: no space left on device, write" or "listen EACCES: permission denied 127.0.0.1:80".
  const described = /\bE[A-Z_]+: ([^,]+)/.exec(message)?.[1]?.replace(` ${place}`, (text) => (path ? text : ""));
  return { call: syscall, place, reason: NETWORK_REASONS[code] ?? described ?? code };
}

/** A failure to read or decode a file, as an error that names it. */
export function unreadable(path: string, cause: unknown): SalticidError {
  const { code } = cause as { code?: string };
  const problem = code === "ENOENT" ? "no such file" : messageOf(cause);
  return new SalticidError(code === "INCOMPATIBLE" ? code : "BAD_FILE", `${path}: ${problem}`, { cause });
}

/** The caller names the place. */
export function messageOf(error: unknown): string {
  return systemProblemOf(error)?.reason ?? (error instanceof Error ? error.message : String(error));
}
