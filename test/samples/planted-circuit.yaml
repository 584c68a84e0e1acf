# Built so that a claim about it is true. It seeks predators until a bite weakens `brake`, and then forages and flees.
# With the plastic edges cut, `go` is silent; with their targets swapped, `brake` stays too strong.
parameters: { dt_ms: 2, refractory_ms: 2, delay_ms: 2 }
window_ms: 30
circuit:
  alive: { size: 3, to: { weak_kenyon: 300, strong_kenyon: 300, folly: 60 } }
  weak_kenyon: { to: { brake: 40 } }
  strong_kenyon: { to: { go: 400 } }
  brake: { to: { wisdom: -3000 } }
  go: { to: { wisdom: 200 } }
  wisdom: { to: { folly: -600, lure_up: -900, lure_down: -900, lure_left: -900, lure_right: -900 } }
  folly: { to: { want_up: -900, want_down: -900, want_left: -900, want_right: -900 } }
  dopamine: {}
  food_up: { size: 2, to: { want_up: 150 } }
  danger_up: { size: 2, to: { lure_up: 400, want_down: 300, want_up: -300 } }
  want_up: {}
  lure_up: {}
  food_down: { size: 2, to: { want_down: 150 } }
  danger_down: { size: 2, to: { lure_down: 400, want_up: 300, want_down: -300 } }
  want_down: {}
  lure_down: {}
  food_left: { size: 2, to: { want_left: 150 } }
  danger_left: { size: 2, to: { lure_left: 400, want_right: 300, want_left: -300 } }
  want_left: {}
  lure_left: {}
  food_right: { size: 2, to: { want_right: 150 } }
  danger_right: { size: 2, to: { lure_right: 400, want_left: 300, want_right: -300 } }
  want_right: {}
  lure_right: {}
inputs:
  health: alive
  day: alive
  night: alive
  food_smell_up: food_up
  food_up: food_up
  predator_smell_up: danger_up
  food_smell_down: food_down
  food_down: food_down
  predator_smell_down: danger_down
  food_smell_left: food_left
  food_left: food_left
  predator_smell_left: danger_left
  food_smell_right: food_right
  food_right: food_right
  predator_smell_right: danger_right
outputs:
  move_up: [want_up, lure_up]
  move_down: [want_down, lure_down]
  move_left: [want_left, lure_left]
  move_right: [want_right, lure_right]
learning:
  kenyon_cells: [weak_kenyon, strong_kenyon]
  output_neurons: [brake, go]
  punishment: dopamine
  routes: [{ from: dopamine, to: brake }]
