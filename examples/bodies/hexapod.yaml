# salticid connectome claim examples/bodies/hexapod.yaml
# A circuit of our own in the reference hexapod. Smell would sweep its legs, but an output neuron holds that back until
# contact has taught it. Populations are joined to the body by their names.
title: A small circuit in the hexapod
body: hexapod
circuit:
  food_left: { size: 6, to: { kenyon_food: 30, approach: 30 } }
  food_right: { size: 6, to: { kenyon_food: 30, approach: 30 } }
  threat_left: { size: 6, to: { kenyon_threat: 30, retreat: 30 } }
  threat_right: { size: 6, to: { kenyon_threat: 30, retreat: 30 } }
  kenyon_food: { size: 8, to: { doubt: 15 } }
  kenyon_threat: { size: 8, to: { calm: 15 } }
  doubt: { size: 2, to: { approach: -200 } }
  calm: { size: 2, to: { retreat: -200 } }
  approach: { size: 2, to: { left_middle_anterior: 100, right_middle_anterior: 100 } }
  retreat: { size: 2, to: { left_middle_posterior: 100, right_middle_posterior: 100 } }
  left_middle_anterior: {}
  right_middle_anterior: {}
  left_middle_posterior: {}
  right_middle_posterior: {}
  reward: {}
  punishment: {}
learning:
  kenyon_cells: [kenyon_food, kenyon_threat]
  output_neurons: [doubt, calm]
  reward: reward
  punishment: punishment
  routes: [{ from: reward, to: doubt }, { from: punishment, to: calm }]
