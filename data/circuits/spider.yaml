# A circuit of our own design that forages and flees. It stands for no animal's, and it never goes home to sleep.
version: 1
title: A small foraging and fleeing circuit
circuit:
  # Seen or remembered food draws the spider toward it.
  food_up: { size: 10, role: sensory, to: { move_up: 60, move_down: -40 } }
  food_down: { size: 10, role: sensory, to: { move_down: 60, move_up: -40 } }
  food_left: { size: 10, role: sensory, to: { move_left: 60, move_right: -40 } }
  food_right: { size: 10, role: sensory, to: { move_right: 60, move_left: -40 } }
  # So does its smell, through a relay that the mushroom body can hold back.
  scent_up: { size: 10, role: sensory, to: { follow_up: 40 } }
  follow_up: { size: 3, to: { move_up: 90 } }
  scent_down: { size: 10, role: sensory, to: { follow_down: 40 } }
  follow_down: { size: 3, to: { move_down: 90 } }
  scent_left: { size: 10, role: sensory, to: { follow_left: 40 } }
  follow_left: { size: 3, to: { move_left: 90 } }
  scent_right: { size: 10, role: sensory, to: { follow_right: 40 } }
  follow_right: { size: 3, to: { move_right: 90 } }
  # A predator in sight drives it the other way.
  threat_up: { size: 10, role: sensory, to: { move_down: 160, move_up: -160 } }
  threat_down: { size: 10, role: sensory, to: { move_up: 160, move_down: -160 } }
  threat_left: { size: 10, role: sensory, to: { move_right: 160, move_left: -160 } }
  threat_right: { size: 10, role: sensory, to: { move_left: 160, move_right: -160 } }
  # So does a predator's smell, through another such relay.
  stench_up: { size: 10, role: sensory, to: { shun_up: 40 } }
  shun_up: { size: 3, to: { move_down: 90, move_up: -90 } }
  stench_down: { size: 10, role: sensory, to: { shun_down: 40 } }
  shun_down: { size: 3, to: { move_up: 90, move_down: -90 } }
  stench_left: { size: 10, role: sensory, to: { shun_left: 40 } }
  shun_left: { size: 3, to: { move_right: 90, move_left: -90 } }
  stench_right: { size: 10, role: sensory, to: { shun_right: 40 } }
  shun_right: { size: 3, to: { move_left: 90, move_right: -90 } }
  # Hunger is a source of noise, which gets it round walls.
  urge_up: { size: 2, role: sensory, to: { move_up: 60 } }
  urge_down: { size: 2, role: sensory, to: { move_down: 60 } }
  urge_left: { size: 2, role: sensory, to: { move_left: 60 } }
  urge_right: { size: 2, role: sensory, to: { move_right: 60 } }
  # A move tends to be repeated.
  moved_up: { size: 2, role: sensory, to: { move_up: 30 } }
  moved_down: { size: 2, role: sensory, to: { move_down: 30 } }
  moved_left: { size: 2, role: sensory, to: { move_left: 30 } }
  moved_right: { size: 2, role: sensory, to: { move_right: 30 } }
  # The actions.
  move_up: { size: 1, role: motor }
  move_down: { size: 1, role: motor }
  move_left: { size: 1, role: motor }
  move_right: { size: 1, role: motor }
  # The mushroom body. Dopamine weakens what its Kenyon cells bring to an output neuron: meals lift the doubt
  # about the smell of food, and bites end the calm about that of predators.
  food_odour: { size: 6, role: sensory, to: { kenyon_food: 40 } }
  predator_odour: { size: 6, role: sensory, to: { kenyon_predator: 60 } }
  kenyon_food: { size: 8, to: { doubt: 25 } }
  kenyon_predator: { size: 8, to: { calm: 25 } }
  doubt: { size: 2, to: { follow_up: -60, follow_down: -60, follow_left: -60, follow_right: -60 } }
  calm: { size: 2, to: { shun_up: -90, shun_down: -90, shun_left: -90, shun_right: -90 } }
  reward: { size: 1 }
  punishment: { size: 1 }
inputs:
  food_up: food_up
  food_down: food_down
  food_left: food_left
  food_right: food_right
  food_memory_up: food_up
  food_memory_down: food_down
  food_memory_left: food_left
  food_memory_right: food_right
  food_smell_up: scent_up
  food_smell_down: scent_down
  food_smell_left: scent_left
  food_smell_right: scent_right
  predator_up: threat_up
  predator_down: threat_down
  predator_left: threat_left
  predator_right: threat_right
  predator_smell_up: stench_up
  predator_smell_down: stench_down
  predator_smell_left: stench_left
  predator_smell_right: stench_right
  last_move_up: moved_up
  last_move_down: moved_down
  last_move_left: moved_left
  last_move_right: moved_right
  hunger: [urge_up, urge_down, urge_left, urge_right]
  food_smell_strength: food_odour
  predator_smell_strength: predator_odour
outputs: { move_up: move_up, move_down: move_down, move_left: move_left, move_right: move_right }
learning:
  kenyon_cells: [kenyon_food, kenyon_predator]
  output_neurons: [doubt, calm]
  reward: reward
  punishment: punishment
  routes: [{ from: reward, to: doubt }, { from: punishment, to: calm }]
