// Reads a queue's address. The client is given these options and never the text, which it would read differently.

import { isIP } from "node:net";
import type { RedisOptions } from "ioredis";
import { ConfigError, quote } from "../../errors.js";

export interface RedisAddress {
  /** The address without its user or password, for messages. */
  place: string;
  options: Pick<RedisOptions, "host" | "port" | "db" | "username" | "password" | "tls">;
}

const DEFAULT_PORT = 6379;

const mistake = (problem: string) => new ConfigError(["queue"], problem);

function decodeCredential(encoded: string): string {
  try {
    return decodeURIComponent(encoded);
  } catch {
    throw mistake("the user or the password has a bare %; expected it to be written as %25");
  }
}

/** A bad address is never quoted, since there is no telling where its password is. */
export function parseAddress(given: string): RedisAddress {
  const text = given.trim();
  // URL would drop a tab or a line break from the middle of a password.
  const url = !/\p{Cc}/u.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url?.hostname || !/^rediss?:$/.test(url.protocol) || url.port === "0")
    throw mistake("expected an address such as redis://host:6379, with any password percent-encoded");
  if (url.hash || `${url.pathname}${url.search}`.includes("@"))
    throw mistake("expected an address whose password has / ? and # written as %2F %3F and %23");
  if (url.search)
    throw mistake(
      'expected an address with nothing after "?"; a password goes before the host, and a database after it',
    );
  const database = url.pathname.replace(/^\/|\/$/g, "");
  if (!/^\d{0,9}$/.test(database))
    throw mistake(`expected a database's number after the host, such as /0, got ${quote(database)}`);

  const [host, db] = [url.hostname.replace(/^\[|\]$/g, ""), Number(database)];
  return {
    place: `${url.protocol}//${url.host}${db > 0 ? `/${db}` : ""}`,
    options: {
      host,
      port: Number(url.port || DEFAULT_PORT),
      db,
      username: decodeCredential(url.username),
      password: decodeCredential(url.password),
      // Hosted servers choose their certificate by the name, which may not be an IP address.
      ...(url.protocol === "rediss:" && { tls: isIP(host) ? {} : { servername: host } }),
    },
  };
}
