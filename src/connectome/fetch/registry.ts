// The data sets that can be fetched: where each file is, what it must hash to, and how to import them.

import { fileURLToPath } from "node:url";
import * as z from "zod";
import { loadConfig } from "../../config/node/load.js";
import { expecting, list, ordered, parse, section, text, whole } from "../../config/parsing.js";
import { ConfigError } from "../../errors.js";
import { TABLE_KEYS } from "../import/import.js";

const OUR_REGISTRY = fileURLToPath(new URL("../../../data/connectomes.yaml", import.meta.url));

export const addressSchema = z.url({
  protocol: /^https?$/,
  ...expecting("an address that starts with http:// or https://"),
});

const PLAIN_NAME = /^\w[\w.+ -]*$/;
const plainName = (what: string) => text().regex(PLAIN_NAME, expecting(`${what}, without a folder`));

const fileSchema = section({
  file: plainName("a file's name"),
  /** Where it is, if not under the data set's `under`. */
  url: addressSchema.optional(),
  bytes: whole(1, Number.MAX_SAFE_INTEGER),
  sha256: text()
    .trim()
    .toLowerCase()
    .regex(/^[\da-f]{64}$/, expecting("64 hexadecimal digits")),
});

const { signs, unknownSign, overrides, minCount, dropUnknown, expect } = TABLE_KEYS;

const datasetSchema = section({
  title: text().default(""),
  licence: text(),
  cite: text(),
  under: addressSchema.optional(),
  edges: fileSchema,
  neurons: list(fileSchema, 0, 100, "files").default([]),
  signs,
  unknown_sign: unknownSign,
  overrides,
  min_count: minCount,
  drop_unknown: dropUnknown,
  expect,
});

export type RemoteFile = z.output<typeof fileSchema>;
export type Dataset = z.output<typeof datasetSchema>;

export const filesOf = ({ edges, neurons }: Dataset) => [edges, ...neurons];

/** A user's file takes the place of ours. */
export const readRegistry = (path = OUR_REGISTRY) =>
  loadConfig(path, [], (config) => {
    const datasets = parse(ordered(datasetSchema, "names, each with a data set"), config);
    for (const [name, dataset] of datasets) {
      if (!PLAIN_NAME.test(name)) throw new ConfigError([name], "expected a name that a file could have");
      if (!dataset.under && filesOf(dataset).some(({ url }) => !url))
        throw new ConfigError([name, "under"], "expected the address that its files are under, or a url for each");
    }
    return datasets;
  });
