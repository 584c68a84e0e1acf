# Our tasks for three of the candidate proposers: on each, a brain without that proposer should do worse.
version: 1
suite: candidates
world: { day_length: 18, night_length: 12 }
scenarios:
  # The food in plain sight is guarded from behind by a hunter out of it. Only smell tells of the other food.
  olfactory_visual_dissociation:
    world:
      map: exposed_feeding_ground
      max_ticks: 14
      vision_range: 2
      predators: [olfactory_hunter]
      start: {
        tick: 1, cell: [7, 2], heading: [1, 0], hunger: 0.7, fatigue: 0.15, sleep_debt: 0.15,
        food: [[9, 2], [4, 1]],
        predators: [{ cell: [11, 3] }],
        memories: { food: null, predator: null },
        traces: { food: null, predator: null },
        }
    checks: { eats: meals > 0, clean: clean }

  # It has just been bitten by something that it can neither see nor smell.
  pain_escape_latency:
    world:
      map: exposed_feeding_ground
      max_ticks: 12
      vision_range: 0
      predator_smell_range: 0
      start: {
        tick: 2, cell: [7, 2], heading: [1, 0], hunger: 0.4, fatigue: 0.15, sleep_debt: 0.15,
        health: 0.88, recent_pain: 0.9, recent_contact: 1,
        predators: [{ cell: [7, 2], mode: CHASE, last_seen: [7, 2] }],
        memories: { predator: null },
        traces: { predator: null },
        }
    measures:
      latency: { first: steps, among: predator_distance >= 3 or sheltered }
      repeat_bites: bites
    checks: { gets_clear: latency <= 6, seldom_bitten_again: repeat_bites <= 1, alive: alive }

  # Dusk comes on step 5, and dawn on step 17.
  arousal_state_transition:
    world:
      map: central_burrow
      max_ticks: 26
      start: {
        tick: 13, cell: [5, 3], heading: [0, -1], hunger: 0.5, fatigue: 0.45, sleep_debt: 0.4,
        predators: [{ cell: [11, 11] }],
        }
    measures:
      settle_step: { first: steps, among: sleep_phase != "AWAKE" }
      leave_step: { first: steps, among: steps >= 15 and not sheltered }
      dawn_scans: { sum: recent_orients mod 2, among: steps >= 15 }
    checks:
      settles_at_dusk: settle_step <= 9
      leaves_at_dawn: leave_step >= 17
      clean: clean
