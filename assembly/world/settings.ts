/**
 * A world's config, flattened. The host fills each field from the key of the same name; keys
 * of the noise, the plume and the goal are prefixed with their section. docs/config.md says what each one means.
 */
@unmanaged
export class Settings {
  biong_rules: bool;
  width: i32;
  height: i32;
  max_ticks: i32;
  food_count: i32;
  predator_count: i32;
  day_length: i32;
  night_length: i32;
  vision_range: i32;
  food_smell_range: i32;
  predator_smell_range: i32;
  motor_delay: i32;
  gust_period: i32;
  gust_depth: f64;

  /** In the order of `Target`, to be read as one vector. */
  food_ttl: u32;
  shelter_ttl: u32;
  predator_ttl: u32;
  escape_ttl: u32;

  action_cost_stay: f64;
  action_cost_move: f64;
  base_hunger_cost: f64;
  move_hunger_cost: f64;
  idle_hunger_cost: f64;
  base_fatigue_cost: f64;
  move_fatigue_cost: f64;
  idle_fatigue_cost: f64;
  turn_fatigue_cost: f64;
  reverse_fatigue_cost: f64;
  idle_open_penalty: f64;
  clutter_fatigue: f64;
  clutter_cost: f64;
  narrow_fatigue: f64;
  narrow_cost: f64;
  narrow_predator_risk: f64;
  night_exposure_fatigue: f64;
  night_exposure_debt: f64;
  night_exposure_reward: f64;
  hunger_pressure: f64;
  fatigue_pressure: f64;
  sleep_debt_pressure: f64;
  food_progress: f64;
  shelter_progress: f64;
  threat_shelter_progress: f64;
  predator_escape: f64;
  predator_escape_bonus: f64;
  predator_escape_stay_penalty: f64;
  day_exploration_hungry: f64;
  day_exploration_calm: f64;
  shelter_entry: f64;
  night_shelter_bonus: f64;
  sleep_debt_night_awake: f64;
  sleep_debt_day_awake: f64;
  sleep_debt_interrupt: f64;
  sleep_debt_resting_night: f64;
  sleep_debt_resting_day: f64;
  sleep_debt_deep_night: f64;
  sleep_debt_overdue_threshold: f64;
  sleep_debt_health_penalty: f64;
  recent_contact_decay: f64;
  recent_pain_decay: f64;
  death_penalty: f64;
  rest_hunger_relief: f64;

  predator_threat_contact_threshold: f64;
  predator_threat_recent_pain_threshold: f64;
  predator_threat_distance_threshold: f64;
  predator_threat_smell_threshold: f64;
  narrow_predator_risk_max_distance: f64;
  food_progress_hunger_threshold: f64;
  food_progress_hunger_bias: f64;
  shelter_progress_fatigue_threshold: f64;
  shelter_progress_sleep_debt_threshold: f64;
  shelter_progress_bias: f64;
  shelter_progress_sleep_debt_weight: f64;
  predator_escape_contact_threshold: f64;
  day_exploration_hunger_threshold: f64;
  predator_visibility_threshold: f64;
  predator_escape_distance_gain_threshold: f64;
  reset_sleep_predator_distance_threshold: f64;
  reset_sleep_contact_threshold: f64;
  reset_sleep_recent_pain_threshold: f64;
  rest_hunger: f64;

  night_vision_range_penalty: f64;
  night_vision_min_range: f64;
  visibility_clutter_penalty: f64;
  visibility_narrow_penalty: f64;
  visibility_source_narrow_penalty: f64;
  visibility_night_penalty: f64;
  visibility_binary_threshold: f64;
  occluded_certainty_min: f64;
  occluded_certainty_base: f64;
  occluded_certainty_decay_per_step: f64;
  lizard_detection_range_motion_bonus: f64;
  lizard_detection_range_clutter_penalty: f64;
  lizard_detection_range_narrow_penalty: f64;
  lizard_detection_range_inside_penalty: f64;
  lizard_detection_motion_bonus: f64;
  lizard_detection_inside_penalty: f64;
  predator_motion_bonus: f64;
  percept_trace_ttl: f64;
  percept_trace_decay: f64;
  fov_half_angle: f64;
  peripheral_half_angle: f64;
  max_scan_age: f64;
  peripheral_certainty_penalty: f64;
  perceptual_delay_ticks: f64;
  perceptual_delay_noise: f64;

  visual_certainty_jitter: f64;
  visual_direction_jitter: f64;
  visual_dropout_prob: f64;
  olfactory_strength_jitter: f64;
  olfactory_direction_jitter: f64;
  motor_action_flip_prob: f64;
  motor_orientation_slip_factor: f64;
  motor_terrain_slip_factor: f64;
  motor_fatigue_slip_factor: f64;
  spawn_uniform_mix: f64;
  predator_random_choice_prob: f64;
  delay_certainty_decay_per_tick: f64;
  delay_direction_jitter_per_tick: f64;

  // Each of these is 0 where its mechanic is off.
  bite_damage: f64;
  guard_ticks: i32;
  harmless_kind: bool;
  plume: bool;
  goal: bool;
  plume_wind_to: i32;
  plume_wind: f64;
  plume_patchiness: f64;
  goal_meals: i32;
  goal_home: f64;
  goal_time: f64;
  goal_death: f64;
  goal_shaping: f64;
  goal_world_reward: f64;
}
