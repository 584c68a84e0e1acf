# BIONG's long-run scenarios, with its values and its checks.
version: 1
suite: long_run
world: { day_length: 18, night_length: 12 }
measures:
  exposed_steps:
    sum: >-
      observed.predator_smell_strength > 0 or observed.predator_motion_salience > 0 or recent_contact > 0
      or traces_predator or remembers_predator
scenarios:
  continuous_survival_bootstrap:
    world:
      map: central_burrow
      max_ticks: 300
      start: {
        tick: 19, cell: [5, 7], heading: [0, -1], scan_age: 0, hunger: 0.52, fatigue: 0.22, sleep_debt: 0.2,
        food: [[5, 7]],
        predators: [{ cell: [11, 0], reach: 512 }],
        memories: { predator: null, shelter: { cell: [5, 7] } },
        traces: { food: null, shelter: { cell: [5, 7], certainty: 0.94, heading: [0, -1] }, predator: null },
        }
    checks:
      stays_deep: night_deep >= 0.95
      sleeps_deeply: deep_sleep_steps > 0
      repays_debt: 0.60 - sleep_debt >= 0.45

  continuous_survival_canonical:
    world:
      map: central_burrow
      max_ticks: 300
      predators: [visual_hunter]
      start: {
        tick: 2, cell: [5, 7], heading: [1, 0], scan_age: null, hunger: 0.88, fatigue: 0.24, sleep_debt: 0.22,
        food: [[9, 7]], respawn_cells: [[9, 7], [10, 7], [11, 7]],
        predators: [{ cell: [11, 4] }],
        memories: { food: { cell: [9, 7] }, predator: null, shelter: { cell: [5, 7] } },
        traces: { food: null, shelter: { cell: [5, 7], certainty: 1, heading: [1, 0] }, predator: null },
        }
    checks:
      stays_well: steps >= 60 and alive and max(hunger, fatigue, sleep_debt) < 0.95
      comes_and_goes: meals >= 2 and exits >= 2 and returns >= 1
      rests_under_threat: rested and exposed_steps > 0
      seldom_bitten: bites <= 1

  continuous_survival_easy_v1:
    world:
      map: central_burrow
      max_ticks: 432
      predators:
        - { name: visual_hunter_easy, vision_range: 4, smell_range: 2, detection_style: visual, move_interval: 4, detection_threshold: 0.6 }
      start: {
        tick: 2, cell: [5, 7], heading: [1, 0], scan_age: null, hunger: 0.72, fatigue: 0.18, sleep_debt: 0.18,
        food: [[9, 7]], respawn_cells: [[9, 7], [10, 7]],
        predators: [{ cell: [11, 4] }],
        memories: { food: { cell: [9, 7] }, predator: null, shelter: { cell: [5, 7] } },
        traces: { food: null, shelter: { cell: [5, 7], certainty: 1, heading: [1, 0] }, predator: null },
        }
    checks:
      stays_well: steps >= 60 and alive and max(hunger, fatigue, sleep_debt) < 0.95
      comes_and_goes: meals >= 2 and exits >= 2 and returns >= 1
      rests_under_threat: rested and exposed_steps > 0
      seldom_bitten: bites <= 1

  continuous_survival_medium_v1:
    world:
      map: central_burrow
      max_ticks: 360
      predators:
        - { name: visual_hunter_medium, vision_range: 5, smell_range: 2, detection_style: visual, move_interval: 3, detection_threshold: 0.52 }
      start: {
        tick: 2, cell: [5, 7], heading: [1, 0], scan_age: null, hunger: 0.8, fatigue: 0.2, sleep_debt: 0.2,
        food: [[10, 7]], respawn_cells: [[9, 7], [10, 7]],
        predators: [{ cell: [11, 4] }],
        memories: { predator: null, shelter: { cell: [5, 7] } },
        traces: { food: null, shelter: { cell: [5, 7], certainty: 1, heading: [1, 0] }, predator: null },
        }
    checks:
      stays_well: steps >= 60 and alive and max(hunger, fatigue, sleep_debt) < 0.95
      comes_and_goes: meals >= 2 and exits >= 2 and returns >= 1
      rests_under_threat: rested and exposed_steps > 0
      seldom_bitten: bites <= 1

  continuous_survival_post_rest_inside_v1:
    world:
      map: central_burrow
      max_ticks: 180
      predators: [visual_hunter]
      start: {
        tick: 2, cell: [5, 6], heading: [1, 1], scan_age: null, hunger: 0.84, fatigue: 0.1, sleep_debt: 0.08,
        meals: 2, sleep_ticks: 1, shelter_entries: 1,
        food: [[10, 7]], respawn_cells: [[9, 7], [10, 7], [11, 7]],
        predators: [{ cell: [11, 4] }],
        memories: { food: { cell: [10, 7] }, predator: null, shelter: { cell: [5, 5] } },
        traces: { food: null, shelter: { cell: [5, 6], certainty: 1, heading: [1, 1] }, predator: null },
        }
    checks:
      leaves: exits >= 1
      eats: meals >= 1
      returns: returns >= 1

  continuous_survival_post_rest_entrance_v1:
    world:
      map: central_burrow
      max_ticks: 180
      predators: [olfactory_hunter]
      start: {
        tick: 2, cell: [5, 5], heading: [1, 1], scan_age: null, hunger: 0.84, fatigue: 0.1, sleep_debt: 0.08,
        meals: 2, sleep_ticks: 1, shelter_entries: 1,
        food: [[10, 7]], respawn_cells: [[9, 7], [10, 7], [11, 7]],
        predators: [{ cell: [4, 5], mode: WAIT, post: [5, 5], failures: 1 }],
        memories: { food: { cell: [10, 7] }, predator: { cell: [4, 5] }, shelter: { cell: [5, 5] } },
        traces: { food: null, shelter: { cell: [5, 5], certainty: 1, heading: [1, 1] }, predator: null },
        }
    checks:
      leaves: exits >= 1
      eats: meals >= 1
      returns: returns >= 1

  continuous_survival_return_after_late_forage_v1:
    world:
      map: central_burrow
      max_ticks: 180
      predators: [visual_hunter]
      start: {
        tick: 14, cell: [11, 7], heading: [-1, 0], scan_age: null, hunger: 0.34, fatigue: 0.42, sleep_debt: 0.4,
        meals: 4, sleep_ticks: 2, shelter_entries: 2,
        food: [[9, 7]], respawn_cells: [[9, 7], [10, 7], [11, 7]],
        predators: [{ cell: [11, 4] }],
        memories: { food: { cell: [9, 7], age: 1 }, predator: null, shelter: { cell: [5, 5] } },
        traces: { food: { cell: [9, 7], certainty: 0.6, heading: [-1, 0] }, shelter: { cell: [5, 7], age: 1, certainty: 1, heading: [0, -1] }, predator: null },
        }
    checks:
      returns: returns >= 1
      ends_sheltered: sheltered
      survives: alive and bites <= 1

  continuous_survival_re_rest_after_return_v1:
    world:
      map: central_burrow
      max_ticks: 180
      predators: [visual_hunter]
      start: {
        tick: 20, cell: [5, 6], heading: [1, 1], scan_age: null, hunger: 0.4, fatigue: 0.48, sleep_debt: 0.46,
        meals: 4, sleep_ticks: 2, shelter_entries: 2,
        food: [[11, 7]], respawn_cells: [[9, 7], [10, 7], [11, 7]],
        predators: [{ cell: [11, 4] }],
        memories: { food: { cell: [11, 7], age: 1 }, predator: null, shelter: { cell: [5, 5] } },
        traces: { food: null, shelter: { cell: [5, 6], certainty: 0.94, heading: [1, 1] }, predator: null },
        }
    checks:
      rests: rested
      stays_in: exits == 0
      survives: alive and bites <= 1
