import { addressOf } from "../support/arrays";

/** The columns of an observation row. */
export enum Signal {
  food_visible,
  food_certainty,
  food_occluded,
  food_dx,
  food_dy,
  shelter_visible,
  shelter_certainty,
  shelter_occluded,
  shelter_dx,
  shelter_dy,
  predator_visible,
  predator_certainty,
  predator_occluded,
  predator_dx,
  predator_dy,
  heading_dx,
  heading_dy,
  foveal_scan_age,
  food_trace_strength,
  food_trace_heading_dx,
  food_trace_heading_dy,
  shelter_trace_strength,
  shelter_trace_heading_dx,
  shelter_trace_heading_dy,
  predator_trace_strength,
  predator_trace_heading_dx,
  predator_trace_heading_dy,
  predator_motion_salience,
  visual_predator_threat,
  olfactory_predator_threat,
  day,
  night,
  recent_pain,
  recent_contact,
  health,
  hunger,
  fatigue,
  food_smell_strength,
  food_smell_dx,
  food_smell_dy,
  predator_smell_strength,
  predator_smell_dx,
  predator_smell_dy,
  light,
  on_food,
  food_trace_dx,
  food_trace_dy,
  food_memory_dx,
  food_memory_dy,
  food_memory_age,
  on_shelter,
  sleep_phase_level,
  rest_streak_norm,
  sleep_debt,
  shelter_role_level,
  shelter_trace_dx,
  shelter_trace_dy,
  shelter_memory_dx,
  shelter_memory_dy,
  shelter_memory_age,
  dominant_predator_none,
  dominant_predator_visual,
  dominant_predator_olfactory,
  predator_trace_dx,
  predator_trace_dy,
  predator_memory_dx,
  predator_memory_dy,
  predator_memory_age,
  escape_memory_dx,
  escape_memory_dy,
  escape_memory_age,
  last_move_dx,
  last_move_dy,
  terrain_difficulty,
  momentum,
}

export const SIGNAL_COUNT = Signal.momentum + 1;
export const PERCEPT_BYTES: usize = SIGNAL_COUNT * 4;

/** One row of float32 signals. */
@unmanaged
export class Percept {
  @inline address(signal: Signal): usize {
    return changetype<usize>(this) + usize(signal) * 4;
  }

  @inline get(signal: Signal): f32 {
    return load<f32>(this.address(signal));
  }

  @inline set(signal: Signal, value: f32): void {
    store<f32>(this.address(signal), value);
  }

  /** Sets two neighbouring signals from two neighbouring floats at `source`. */
  @inline setTwo(first: Signal, source: usize): void {
    store<u64>(this.address(first), load<u64>(source));
  }

  @inline setThree(first: Signal, source: usize): void {
    this.setTwo(first, source);
    this.set(first + 2, load<f32>(source, 8));
  }

  @inline setFour(first: Signal, source: usize): void {
    v128.store(this.address(first), v128.load(source));
  }

  /** `memory.copy` would call out of WebAssembly, which costs more than the copy. */
  copyFrom(source: Percept): void {
    for (let signal = 0; signal < SIGNAL_COUNT - 3; signal += 4) this.setFour(signal, source.address(signal));
    this.setThree(SIGNAL_COUNT - 3, addressOf(source) + PERCEPT_BYTES - 12);
  }
}
