// The benchmark's tasks. Each is only config, and a released one never changes: tests pin every level's digest.

export interface Task {
  /** The faculty that it is shown to need. */
  needs: string;
  situation: string;
  /** The key that the level sets, and its value at levels 1, 2 and 3. */
  knob: string;
  levels: readonly [unknown, unknown, unknown];
  /** What a policy should observe besides the 75 signals. */
  reads: readonly string[];
  /** The score that counts as learning level 1, plus the shaping that the reference brain earns there. */
  reward_threshold: number;
  world: object;
  /** The defaults of `salticid train`. */
  recipe: { steps: number; brain: object; ppo: object };
  /** The change to that recipe's brain that takes the faculty away. */
  without: object;
}

const LAYOUTS = "0..127";

/** No hunger, no tiredness, no night and no lag, so that only the task's own difficulty is left. */
const CAREFREE = {
  day_length: 1000,
  night_length: 0,
  predators: [],
  perception: { perceptual_delay_ticks: 0 },
  noise: { spawn: { uniform_mix: 1 } },
  reward: {
    base_hunger_cost: 0,
    move_hunger_cost: 0,
    idle_hunger_cost: 0,
    base_fatigue_cost: 0,
    move_fatigue_cost: 0,
    idle_fatigue_cost: 0,
    turn_fatigue_cost: 0,
    reverse_fatigue_cost: 0,
    clutter_fatigue: 0,
    night_exposure_fatigue: 0,
    night_exposure_debt: 0,
    sleep_debt_day_awake: 0,
    sleep_debt_night_awake: 0,
    sleep_debt_interrupt: 0,
  },
};

/** Whatever is in range and in the cones is visible. */
const KEEN = { perceptual_delay_ticks: 0, visibility_binary_threshold: 0.05 };
const WIDE = { ...KEEN, fov_half_angle: 135, peripheral_half_angle: 135 };

const hunter = (detection_style: string, range: number, move_interval: number) => ({
  name: `${detection_style}_hunter`,
  vision_range: range,
  smell_range: range,
  detection_style,
  move_interval,
  detection_threshold: 0.2,
});
const pack = (count: number) => Array.from({ length: count }, (_, at) => hunter(at % 2 ? "olfactory" : "visual", 5, 2));

const QUICK = { envs: 384, minibatch: 1536, entropy: 0.02, discount: 0.95, critic: [32], reward_scale: 4 };

export const TASKS = {
  scan: {
    needs: "sight",
    situation: "Odourless food among clutter",
    knob: "map.clutter",
    levels: [0.1, 0.3, 0.5],
    reads: [],
    reward_threshold: 0.7,
    world: {
      ...CAREFREE,
      map: { pool: LAYOUTS, width: 13, height: 13, walls: 0, home: "patch" },
      max_ticks: 60,
      food_count: 3,
      food_smell_range: 0,
      vision_range: 6,
      perception: KEEN,
      goal: { meals: 7 },
    },
    recipe: { steps: 3_000_000, brain: { hidden: [32] }, ppo: QUICK },
    without: { lesion: ["vision"] },
  },
  plume: {
    needs: "smell",
    situation: "Darkness, wind and one source, whose smell comes in patches and bends round walls",
    knob: "plume.patchiness",
    levels: [0.3, 0.65, 0.9],
    reads: [],
    reward_threshold: 0.7,
    world: {
      ...CAREFREE,
      map: { pool: LAYOUTS, width: 13, height: 13, walls: 0.2, clutter: 0, home: "patch" },
      max_ticks: 70,
      food_count: 1,
      food_smell_range: 48,
      day_length: 0,
      night_length: 1000,
      vision_range: 0,
      withhold: ["vision"],
      plume: { wind: 0.5 },
      goal: { meals: 3 },
    },
    recipe: { steps: 1_500_000, brain: { hidden: [32] }, ppo: QUICK },
    without: { lesion: ["smell"] },
  },
  evade: {
    needs: "the predator signals",
    situation: "Food among hunters whose bites kill, and hunger that rules out hiding",
    knob: "predators",
    levels: [pack(2), pack(3), pack(4)],
    reads: [],
    reward_threshold: 0.7,
    world: {
      ...CAREFREE,
      reward: { ...CAREFREE.reward, base_hunger_cost: 0.012, rest_hunger_relief: 0 },
      map: { pool: LAYOUTS, width: 12, height: 12, walls: 0, clutter: 0.05, home: "patch" },
      max_ticks: 120,
      food_count: 1,
      food_smell_range: 24,
      vision_range: 5,
      perception: { ...KEEN, fov_half_angle: 180 },
      bite_damage: 1,
      goal: { meals: 8, death: 0.5 },
    },
    recipe: { steps: 6_000_000, brain: { hidden: [48, 24] }, ppo: { ...QUICK, discount: 0.9 } },
    without: { lesion: ["predators"] },
  },
  homing: {
    needs: "the network's own memory",
    situation: "Food far out, and then home again, with no landmark and the built-in memories off",
    knob: "map.food_steps",
    levels: [7, 10, 13],
    reads: [],
    reward_threshold: 1,
    world: {
      ...CAREFREE,
      map: { pool: LAYOUTS, width: 17, height: 17, walls: 0, clutter: 0.03, home: "patch" },
      max_ticks: 32,
      food_count: 1,
      food_smell_range: 48,
      vision_range: 0,
      withhold: ["vision", "memory"],
      goal: { meals: 1, home: 0.9, shaping: 0.02 },
    },
    recipe: { steps: 1_500_000, brain: { hidden: [32], memory: "gru" }, ppo: QUICK },
    without: { memory: null },
  },
  detour: {
    needs: "the retina",
    situation: "Food in plain view across a gap. Two branches lead off out of sight, and one is a dead end",
    knob: "map.dead_end",
    levels: [2, 5, 8],
    reads: ["retina"],
    reward_threshold: 1.05,
    world: {
      ...CAREFREE,
      map: { pool: LAYOUTS, width: 15, height: 15, walls: 0, clutter: 0 },
      max_ticks: 36,
      food_count: 1,
      food_smell_range: 0,
      vision_range: 6,
      perception: WIDE,
      extensions: { retina: {} },
      goal: { meals: 1, shaping: 0.02 },
    },
    recipe: { steps: 1_500_000, brain: { hidden: [32] }, ppo: QUICK },
    without: { lesion: ["retina"] },
  },
  wary: {
    needs: "learned aversion, or memory",
    situation: "Two kinds of hunter take turns to guard the food. One, drawn anew for each life, is harmless",
    knob: "guard_ticks",
    levels: [3, 6, 10],
    reads: ["aversion"],
    reward_threshold: 0.7,
    world: {
      ...CAREFREE,
      map: { pool: LAYOUTS, width: 9, height: 9, walls: 0, clutter: 0.05, home: "patch" },
      max_ticks: 160,
      food_count: 1,
      food_smell_range: 24,
      predator_smell_range: 2,
      vision_range: 0,
      predators: [hunter("visual", 3, 1), hunter("olfactory", 3, 1)],
      harmless_kind: true,
      bite_damage: 0.8,
      withhold: ["interoception", "memory", "recent_pain"],
      reward: { ...CAREFREE.reward, recent_contact_decay: 0 },
      extensions: { aversion: { alpha: 1, tau: 1e6 } },
      goal: { meals: 10, death: 0.3 },
    },
    recipe: { steps: 3_000_000, brain: { hidden: [32] }, ppo: { ...QUICK, entropy: 0.04, discount: 0.97 } },
    without: { lesion: ["predator_salience", "predator_aversion"] },
  },
  life: {
    needs: "everything",
    situation: "Ten days of hunger, sleep and hunters, among clutter and gaps, with a plume and no built-in memories",
    knob: "food_count",
    levels: [3, 2, 1],
    reads: ["retina", "aversion"],
    reward_threshold: 1.4,
    world: {
      map: { pool: LAYOUTS, width: 12, height: 12, walls: 0.04, clutter: 0.06, gaps: 0.04 },
      max_ticks: 600,
      predators: pack(2),
      food_smell_range: 12,
      vision_range: 6,
      perception: WIDE,
      reward: { rest_hunger_relief: 0 },
      plume: { wind: 0.5, patchiness: 0.3 },
      harmless_kind: true,
      bite_damage: 0.5,
      withhold: ["memory"],
      extensions: { retina: {}, aversion: {} },
      goal: { time: 1, world_reward: 0.02 },
    },
    recipe: { steps: 4_000_000, brain: { hidden: [48] }, ppo: { ...QUICK, discount: 0.98, reward_scale: 10 } },
    without: { lesion: ["vision", "smell", "predators"] },
  },
} as const satisfies Record<string, Task>;

export type TaskName = keyof typeof TASKS;
export const LEVELS = [1, 2, 3] as const;
