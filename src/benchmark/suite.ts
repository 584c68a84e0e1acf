// The benchmark's tasks as users meet them: listed, and crossed with some policies in one plan.

import { choice, keysOf, list } from "../config/parsing.js";
import { LEVELS, TASKS, type TaskName } from "../config/tasks.js";
import { resolveWorld, type World } from "../config/world.js";
import { type Agent, type Models, subjectOf } from "../policies/agent.js";
import { usualMeasuresIn } from "../rollout/measures.js";
import type { Plan } from "../sweep/plan/plan.js";

export const TASK_NAMES = keysOf(TASKS);
export const taskSchema = choice(TASK_NAMES);
export const tasksSchema = list(taskSchema, 1, TASK_NAMES.length, "tasks").default(TASK_NAMES);

export interface TaskListing {
  name: TaskName;
  version: number;
  needs: string;
  situation: string;
  levels: number[];
  /** The key that a level sets, and its value at each. */
  knob: string;
  knob_values: readonly unknown[];
  /** What a policy should observe besides the 75 signals. */
  reads: readonly string[];
  /** What its reward has besides the score; see `goal`. */
  shaping: { shaping: number; world_reward: number };
  reward_threshold: number;
}

export const listTasks = (): TaskListing[] =>
  TASK_NAMES.map((name) => {
    const { needs, situation, knob, levels, reads, reward_threshold } = TASKS[name];
    const { shaping = 0, world_reward = 0 } = resolveWorld({ task: name }).goal ?? {};
    const about = { name, version: 0, needs, situation, levels: [...LEVELS], knob, knob_values: levels };
    return { ...about, reads, shaping: { shaping, world_reward }, reward_threshold };
  });

/** One that is played on every task: by one agent, or by one for each. */
export interface Entrant {
  name: string;
  agentFor(task: TaskName): Agent;
}

export const SUITE_AXES = ["task", "level", "entrant"];

export const conditionName = (task: string, level: number, entrant: string) => `${task} ${level}, ${entrant}`;

/** Every entrant on every level's test layouts. Each is compared with the last entrant. */
export function suitePlan(
  { title, seeds, models }: Pick<Plan, "title" | "seeds"> & { models: Models },
  tasks: readonly TaskName[],
  levels: readonly number[],
  entrants: readonly Entrant[],
): Plan {
  const cells = tasks.flatMap((task) =>
    levels.map((level): [TaskName, number, World] => [task, level, resolveWorld({ task, level })]),
  );
  const conditions = cells.flatMap(([task, level, world], cell) =>
    entrants.map(({ name, agentFor }, index) => ({
      name: conditionName(task, level, name),
      labels: [task, level, name],
      ...agentFor(task),
      world: subjectOf(agentFor(task), models, world).world,
      control: index === entrants.length - 1 ? null : (cell + 1) * entrants.length - 1,
    })),
  );
  const labels = [[...tasks], [...levels], entrants.map(({ name }) => name)];
  const axes = SUITE_AXES.map((key, axis) => ({ key, labels: labels[axis] ?? [] }));
  return {
    title,
    seeds,
    episodes: 1,
    axes,
    conditions,
    measures: usualMeasuresIn(conditions),
    occupancy: false,
    models,
  };
}

/** No plan that a user writes can have an axis of entrants. */
export const isSuitePlan = ({ axes }: Plan) => axes.map(({ key }) => key).join() === SUITE_AXES.join();
