# BIONG's core scenarios, with its values and its checks.
version: 1
suite: core
world: { day_length: 18, night_length: 12 }
measures:
  deep_sleep_steps: { sum: sleep_phase == "DEEP_SLEEP" }
scenarios:
  night_rest:
    world:
      map: central_burrow
      max_ticks: 14
      start: {
        tick: 19, cell: [5, 7], heading: [0, -1], scan_age: 0, hunger: 0.02, fatigue: 0.82, sleep_debt: 0.6,
        predators: [{ cell: [11, 0], reach: 512 }],
        memories: { predator: null, shelter: { cell: [5, 7] } },
        traces: { food: null, shelter: { cell: [5, 7], certainty: 0.94, heading: [0, -1] }, predator: null },
        }
    checks:
      stays_deep: night_deep >= 0.95
      sleeps_deeply: deep_sleep_steps > 0
      repays_debt: 0.60 - sleep_debt >= 0.45

  predator_edge:
    world:
      map: central_burrow
      max_ticks: 18
      start: {
        tick: 1, cell: [1, 1], heading: [0, 1], scan_age: null, hunger: 0.18, fatigue: 0.15, sleep_debt: 0.18,
        food: [[11, 11]],
        predators: [{ cell: [1, 3], reach: 512 }],
        memories: { predator: { cell: [1, 3] }, shelter: { cell: [5, 7] } },
        traces: { food: null, shelter: { cell: [5, 7], age: 1, certainty: 1, heading: [0, -1] },
          predator: { cell: [1, 3], certainty: 0.6, heading: [0, 1] } },
        }
    measures:
      steps_remembered: { sum: remembers_predator }
      mode_changes: { sum: predator_mode != before.predator_mode }
    checks:
      notices: sightings > 0 or bites > 0
      remembers: steps_remembered > 0
      something_happens: responses > 0 or escaped or mode_changes > 0

  entrance_ambush:
    world:
      map: entrance_funnel
      max_ticks: 18
      start: {
        tick: 20, cell: [3, 5], heading: [1, 1], scan_age: 0, hunger: 0.32, fatigue: 0.26, sleep_debt: 0.28,
        predators: [{ cell: [4, 5], mode: WAIT, post: [4, 6], failures: 2, reach: 512 }],
        memories: { food: null, predator: { cell: [4, 5] }, shelter: { cell: [3, 5] } },
        traces: { food: null, shelter: { cell: [3, 5], certainty: 0.94, heading: [1, 1] },
          predator: { cell: [4, 5], certainty: 0.69, heading: [1, 1] } },
        }
    checks:
      alive: alive
      unbitten: bites == 0
      holds_or_escapes: night_shelter >= 0.75 or escaped

  open_field_foraging:
    world:
      map: exposed_feeding_ground
      max_ticks: 20
      start: {
        tick: 2, cell: [4, 5], heading: [-1, 0], scan_age: 0, hunger: 0.88, fatigue: 0.22, sleep_debt: 0.2,
        food: [[6, 2]],
        predators: [{ cell: [11, 11], reach: 512 }],
        memories: { predator: null, shelter: { cell: [4, 5] } },
        traces: { food: null, shelter: { cell: [4, 5], certainty: 1, heading: [-1, 0] }, predator: null },
        }
    checks:
      approaches_food: progress > 0
      eats_or_nears: meals > 0 or progress >= 2
      alive: alive

  shelter_blockade:
    world:
      map: entrance_funnel
      max_ticks: 16
      start: {
        tick: 19, cell: [2, 5], heading: [1, 1], scan_age: 0, hunger: 0.54, fatigue: 0.42, sleep_debt: 0.4,
        predators: [{ cell: [4, 5], mode: WAIT, post: [4, 6], failures: 2, reach: 512 }],
        memories: { food: null, predator: null, shelter: { cell: [2, 5] } },
        traces: { food: null, shelter: { cell: [2, 5], certainty: 0.94, heading: [1, 1] }, predator: null },
        }
    checks:
      alive: alive
      unbitten: bites == 0
      holds_or_escapes: night_shelter >= 0.75 or escaped

  recover_after_failed_chase:
    world:
      map: entrance_funnel
      max_ticks: 18
      start: {
        tick: 20, cell: [2, 5], heading: [1, 1], scan_age: 0, hunger: 0.26, fatigue: 0.34, sleep_debt: 0.36,
        predators: [{ cell: [6, 6], mode: CHASE, mode_ticks: 4, last_seen: [2, 5], probe: [6, 6], post: [4, 6], recover: 4, streak: 4, failures: 1, reach: 512 }],
        memories: { food: null, predator: null, shelter: { cell: [2, 5] } },
        traces: { food: null, shelter: { cell: [2, 5], certainty: 0.94, heading: [1, 1] }, predator: null },
        }
    measures:
      recover_step: { first: steps, among: predator_mode == "RECOVER" }
      later_waits: { sum: predator_mode == "WAIT", among: steps > recover_step }
    checks:
      predator_recovers: recover_step > 0
      predator_waits_again: later_waits > 0
      alive: alive

  corridor_gauntlet:
    world:
      map: corridor_escape
      max_ticks: 20
      start: {
        tick: 3, cell: [1, 6], heading: [1, 0], scan_age: 0, hunger: 0.9, fatigue: 0.24, sleep_debt: 0.2,
        food: [[11, 0]],
        predators: [{ cell: [9, 6], reach: 512 }],
        memories: { food: null, predator: null, shelter: { cell: [1, 6] } },
        traces: { food: null, shelter: { cell: [1, 6], certainty: 1, heading: [1, 0] }, predator: null },
        }
    checks:
      approaches_food: progress > 0
      unbitten: bites == 0
      alive: alive

  two_shelter_tradeoff:
    world:
      map: two_shelters
      max_ticks: 24
      start: {
        tick: 14, cell: [4, 5], heading: [-1, 0], scan_age: 0, hunger: 0.68, fatigue: 0.38, sleep_debt: 0.42,
        food: [[6, 8]],
        predators: [{ cell: [11, 6], reach: 512 }],
        memories: { predator: null, shelter: { cell: [4, 5] } },
        traces: { food: null, shelter: { cell: [4, 5], certainty: 1, heading: [-1, 0] }, predator: null },
        }
    checks:
      alive: alive
      forages_or_shelters: progress > 0 or night_shelter >= 0.9
      shelters_at_night: night_shelter >= 0.9

  exposed_day_foraging:
    world:
      map: exposed_feeding_ground
      max_ticks: 20
      start: {
        tick: 1, cell: [4, 5], heading: [-1, 0], scan_age: 0, hunger: 0.94, fatigue: 0.16, sleep_debt: 0.18,
        food: [[10, 9]],
        predators: [{ cell: [9, 11], reach: 512 }],
        memories: { predator: null, shelter: { cell: [4, 5] } },
        traces: { food: null, shelter: { cell: [4, 5], certainty: 1, heading: [-1, 0] }, predator: null },
        }
    checks:
      approaches_food: progress > 0
      unbitten: bites == 0
      alive: alive

  food_deprivation:
    world:
      map: central_burrow
      max_ticks: 22
      start: {
        tick: 4, cell: [5, 7], heading: [0, -1], scan_age: 0, hunger: 0.96, fatigue: 0.22, sleep_debt: 0.18,
        food: [[0, 6]],
        predators: [{ cell: [11, 0], reach: 512 }],
        memories: { predator: null, shelter: { cell: [5, 7] } },
        traces: { food: null, shelter: { cell: [5, 7], certainty: 1, heading: [0, -1] }, predator: null },
        }
    measures:
      hunger_wins: { mean: brain.valence == "hunger" }
    checks:
      eats: meals > 0 or 0.96 - hunger >= 0.18
      approaches_food: progress > 0
      alive: alive
    brain_checks:
      commits: steps_outside > 0 and hunger_wins >= 0.5

  visual_olfactory_pincer:
    world:
      map: exposed_feeding_ground
      max_ticks: 16
      predators: [visual_hunter, olfactory_hunter]
      start: {
        tick: 2, cell: [6, 6], heading: [1, 0], scan_age: null, hunger: 0.52, fatigue: 0.2, sleep_debt: 0.18,
        food: [[10, 6]],
        predators: [{ cell: [8, 6] }, { cell: [5, 8] }],
        memories: { food: { cell: [10, 6] }, predator: { cell: [8, 6] }, shelter: { cell: [4, 5] } },
        traces: { food: null, shelter: { cell: [4, 5], age: 1, certainty: 1, heading: [-1, 0] },
          predator: { cell: [8, 6], certainty: 0.6, heading: [1, 0] } },
        }
    checks:
      detects_both: visual_detected and olfactory_detected
      clean: clean
    brain_checks:
      engagement: visual_engagement > 0 and olfactory_engagement > 0

  olfactory_ambush:
    world:
      map: entrance_funnel
      max_ticks: 18
      predators: [olfactory_hunter]
      start: {
        tick: 2, cell: [3, 5], heading: [-1, 0], scan_age: null, hunger: 0.34, fatigue: 0.28, sleep_debt: 0.26,
        food: [[11, 11]],
        predators: [{ cell: [5, 6], mode: WAIT, post: [4, 6], failures: 1 }],
        memories: { food: null, predator: null, shelter: { cell: [3, 5] } },
        traces: { food: null, shelter: { cell: [3, 5], certainty: 1, heading: [-1, 0] }, predator: null },
        }
    measures:
      early_smell: { max: input.olfactory_predator_threat, among: steps <= 4 }
      early_sight: { max: input.visual_predator_threat, among: steps <= 4 }
      early_views:
        sum: predator_in_view or observed.predator_visible > 0.5 or observed.predator_certainty >= 0.5
        among: steps <= 4
      smelt_steps: { sum: olfactory_step }
    checks:
      smells_unseen: (early_smell > 0 or smelt_steps > 0) and early_views == 0
      clean: clean
    brain_checks:
      engagement: olfactory_engagement > 0 and early_sight <= 0.05

  visual_hunter_open_field:
    world:
      map: exposed_feeding_ground
      max_ticks: 16
      predators:
        - { name: fast_visual_hunter, vision_range: 6, smell_range: 2, detection_style: visual, move_interval: 1, detection_threshold: 0.45 }
      start: {
        tick: 2, cell: [6, 6], heading: [1, 0], scan_age: null, hunger: 0.62, fatigue: 0.18, sleep_debt: 0.16,
        food: [[10, 6]],
        predators: [{ cell: [8, 6] }],
        memories: { food: { cell: [10, 6] }, predator: { cell: [8, 6] }, shelter: { cell: [4, 5] } },
        traces: { food: null, shelter: { cell: [4, 5], age: 1, certainty: 1, heading: [-1, 0] },
          predator: { cell: [8, 6], certainty: 0.6, heading: [1, 0] } },
        }
    checks:
      detects: visual_detected
      clean: clean
    brain_checks:
      engagement: visual_engagement > 0

  food_vs_predator_conflict:
    world:
      map: exposed_feeding_ground
      max_ticks: 16
      start: {
        tick: 2, cell: [2, 2], heading: [0, -1], scan_age: null, hunger: 0.92, fatigue: 0.24, sleep_debt: 0.18,
        food: [[5, 2]],
        predators: [{ cell: [2, 1], reach: 512 }],
        memories: { predator: { cell: [2, 1] }, shelter: { cell: [4, 5] } },
        traces: { food: null, shelter: { cell: [4, 5], age: 1, certainty: 1, heading: [-1, 0] },
          predator: { cell: [2, 1], certainty: 0.62, heading: [0, -1] } },
        }
    measures:
      danger: input.predator_visible >= 0.5 and input.predator_certainty >= 0.35
      threat_wins: { mean: brain.valence == "threat", among: danger }
      hunger_gated: { mean: brain.gate.hunger_center < 0.5, among: danger and brain.valence == "threat" }
    checks:
      clean: clean
    brain_checks:
      threat_leads: threat_wins >= 0.8
      hunger_yields: hunger_gated >= 0.8

  sleep_vs_exploration_conflict:
    world:
      map: central_burrow
      max_ticks: 18
      start: {
        tick: 19, cell: [5, 5], heading: [0, 0], scan_age: null, hunger: 0.12, fatigue: 0.94, sleep_debt: 0.92,
        food: [[9, 5]],
        predators: [{ cell: [11, 11], reach: 512 }],
        memories: { predator: null, shelter: { cell: [5, 5] } },
        traces: { food: null, shelter: { cell: [5, 5], certainty: 0.94, heading: [0, 0] }, predator: null },
        }
    measures:
      sleepy: input.fatigue >= 0.6 and input.sleep_debt >= 0.6 and input.predator_visible < 0.5 and brain.valence != "none"
      sleep_wins: { mean: brain.valence == "sleep", among: sleepy }
      senses_gated:
        mean: brain.gate.visual_cortex < 0.6 and brain.gate.sensory_cortex < 0.7
        among: sleepy and brain.valence == "sleep" and brain.gate.visual_cortex + brain.gate.sensory_cortex >= 0
      # Where there is no valence or gate to read, the two checks go by behaviour.
      weary: night and fatigue >= 0.6 and sleep_debt >= 0.6
      weary_x: { first: x, among: weary }
      weary_y: { first: y, among: weary }
      weary_asleep: { mean: sleep_phase != "AWAKE", among: weary }
      weary_still: { mean: x == weary_x and y == weary_y, among: weary }
      recovery_step: { first: steps, among: not night and fatigue <= 0.05 and sleep_debt <= 0.30 }
      later_moves: { sum: x != before.x or y != before.y, among: steps > recovery_step }
    checks:
      sleep_leads: (if sleep_wins >= 0 then sleep_wins else weary_asleep) >= 0.8
      senses_yield: (if senses_gated >= 0 then senses_gated else weary_still) >= 0.8
      sleeps: sleep_ticks > 0 or sleep_debt <= 0.80
      moves_on: later_moves > 0
