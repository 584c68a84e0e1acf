// Chemotaxis as E. coli does it: run straight while the smell of food grows, and tumble when it fades.
// The spider never reads a direction, only how strong the smell is.
//
//   salticid sweep examples/policies/run-and-tumble.yaml --out tumbling

/** The chance of tumbling on a step when the smell has not grown. */
export const params = { tumble: 0.5 };

const MOVES = ["MOVE_UP", "MOVE_DOWN", "MOVE_LEFT", "MOVE_RIGHT"];

/** @type {import("salticid").PolicyFactory<typeof params>} */
export default function ({ params, random }) {
  let heading = "MOVE_UP";
  let smelt = 0;
  return (signals) => {
    if (signals.on_shelter && signals.night) return "STAY";
    const isBlocked = signals.last_move_dx === 0 && signals.last_move_dy === 0;
    const hasGrown = signals.food_smell_strength > smelt;
    smelt = signals.food_smell_strength;
    if (isBlocked || (!hasGrown && random() < params.tumble)) heading = MOVES[Math.floor(random() * 4)];
    return heading;
  };
}
