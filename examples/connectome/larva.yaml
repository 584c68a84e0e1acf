# The larval fly's brain in the spider. Nothing here has evidence behind it: it shows the loop running, and no more.
# docs/connectomes.md has the command that makes the snapshot.
title: The larval brain, arbitrarily mapped
snapshot: larva.connectome
parameters: { synapse_mv: 0.55 }
inputs:
  food_smell_left: { type: sens-ORN, side: L }
  food_smell_right: { type: sens-ORN, side: R }
  food_smell_strength: { type: sens-ORN }
  predator_left: { type: [sens-photoRh5, sens-photoRh6], side: L }
  predator_right: { type: [sens-photoRh5, sens-photoRh6], side: R }
outputs:
  move_left: { superclass: dVNCs, side: L }
  move_right: { superclass: dVNCs, side: R }
  move_up: { superclass: dSEZs, side: L }
  move_down: { superclass: dSEZs, side: R }
learning:
  kenyon_cells: { class: KC }
  output_neurons: { class: MBON }
  punishment: { type: MBIN-DAN }
