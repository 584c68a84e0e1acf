import * as fc from "fast-check";
import { compileExpression } from "filtrex";
import { scenarios } from "salticid";
import { expect, test } from "vitest";
import { compile, NUMBER, TRUTH } from "../dist/rollout/expression.js";
import { check, fileWith } from "./support";

const fileFor = (expression) => `measures:
  never: { first: steps, among: steps < 0 }
  never_sheltered: { last: sheltered, among: steps < 0 }
  phase: { last: sleep_phase }
  shared_mistake: sheltered + 1
scenarios:
  probe:
    world: { max_ticks: 3, day_length: 0 }
    checks:
      it: '${expression}'
`;
const scoreOf = async (expression) =>
  (await scenarios({ scenarios: [fileWith("own.yaml", fileFor(expression))], policy: "stay", episodes: 1 }))
    .scenarios[0].success;

test.each([
  ["sheltered == 1", /:10: .*expected "sheltered" or "not sheltered"/],
  ['predator_mode == "patrol"', /:10: .*did you mean "PATROL"/],
  ['"awake" != before.sleep_phase', /:10: .*did you mean "AWAKE"/],
  ['phase in ("AWAKE", "ASLEEP")', /:10: .*got "ASLEEP"/],
  ['phase ~= "^awake"', /:10: .*a pattern that matches/],
  ["phase == predator_mode", /:10: .*expected one of/],
  ['meals == "0"', /:10: .*to be a number/],
  ['brain.valence == "Threat"', /:10: .*did you mean "threat"/],
  ["brain.gate.hunger_centre > 0", /:10: .*did you mean "hunger_center"/],
  ["steps > 0 or meals", /:10: .*"meals" to be true or false/],
  ["steps > 0 or sqr(meals) > 0", /:10: .*did you mean "sqrt"/],
  ["shared_mistake > 0", /:5: .*"sheltered" to be a number/],
])("%s is refused with its line", (expression, message) => expect(scoreOf(expression)).rejects.toThrow(message));

test.each([
  ["never != 1", 0],
  ["never == never", 0],
  ["never not in (1, 2)", 0],
  ["exists(never)", 0],
  ["never_sheltered", 0],
  ["never_sheltered or steps != 1", 1],
  ["observed.light == 0.15", 1],
  ['outcome != "running" and predator_mode not in ("CHASE", "WAIT")', 1],
])("%s scores %d", async (expression, score) => expect(await scoreOf(expression)).toBe(score));

test("checking an expression leaves its meaning as filtrex has it", () => {
  const joined = (...parts) => fc.tuple(...parts).map((words) => words.join(" "));
  const word = (...words) => fc.constantFrom(...words);
  const { truth } = fc.letrec((tie) => ({
    number: fc.oneof(
      { maxDepth: 3 },
      word("a", "b", "2", "1.5"),
      joined(tie("number"), word("+", "-", "*"), tie("number")),
      joined(word("-"), tie("number")),
      joined(tie("number"), word("/ 4", "mod 3", "* a ^ 2", "* 2 ^ a ^ 2")),
      joined(word("(if"), tie("truth"), word("then"), tie("number"), word("else"), tie("number"), word(")")),
      joined(word("max("), tie("number"), word(","), tie("number"), word(")")),
    ),
    truth: fc.oneof(
      { maxDepth: 3 },
      word("t", "not t"),
      joined(tie("number"), word("<", ">=", "==", "!=", "< 4 <"), tie("number")),
      joined(tie("number"), word("in (2, 3)", "not in (2, 3)")),
      joined(tie("truth"), word("and", "or"), tie("truth")),
      joined(word("not ("), tie("truth"), word(")")),
    ),
  }));
  const values = { a: 2, b: 3, t: true };
  const lookUp = (name) => ({ type: name === "t" ? TRUTH : NUMBER, evaluate: () => values[name] });
  return check(
    fc.property(
      truth,
      (source) => void expect(compile(source, lookUp).evaluate({})).toBe(compileExpression(source)(values)),
    ),
    300,
  );
});
