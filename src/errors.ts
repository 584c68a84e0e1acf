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
  | "OUT_OF_MEMORY"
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

/** A value as a message quotes it: short, and with text told apart from numbers. */
export function quote(value: unknown): string {
  if (value === undefined) return "nothing";
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return `a list of ${(value as unknown[]).length}`;
  if (typeof value === "object" && value !== null) return "a set of keys";
  const text = typeof value === "string" ? JSON.stringify(value) : String(value);
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

export function didYouMean(word: string, known: readonly string[]): string {
  if (known.length === 0) return "expected none here";
  const typed = word.slice(0, 100).toLowerCase();
  const cost = (candidate: string) => distance(typed, candidate) / (candidate.includes(typed) ? 4 : 1);
  return `did you mean "${known.reduce((best, candidate) => (cost(candidate) < cost(best) ? candidate : best))}"?`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
