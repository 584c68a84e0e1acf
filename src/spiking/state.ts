// A simulator's state, as files hold it.

import * as z from "zod";
import { reals } from "./graph.js";

export const STATE_KEYS = {
  step: z.int().min(0),
  neurons: reals.refine(({ length }) => length % 5 === 0),
  volleys: z.array(z.array(z.int())),
  eager: z.boolean().default(false),
  pulses: z.array(z.number()).optional(),
};
