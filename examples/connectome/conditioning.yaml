# Two odours drive the same output neurons. After one is paired with punishment, only its response falls.
title: One cue before and after pairing, beside an unpaired one
circuit:
  odour_a: { size: 10, to: { kenyon_a: 30 } }
  odour_b: { size: 10, to: { kenyon_b: 30 } }
  kenyon_a: { size: 20, to: { approach: 8 } }
  kenyon_b: { size: 20, to: { approach: 8 } }
  approach: { size: 2 }
  dopamine: { size: 1 }
learning:
  kenyon_cells: [kenyon_a, kenyon_b]
  output_neurons: approach
  punishment: dopamine
  routes: [{ from: dopamine, to: approach }]
readout: approach
trials: 10
steps: 5000
phases:
  - { name: A before, drive: &a [{ neurons: odour_a }], learn: false }
  - { name: B before, drive: &b [{ neurons: odour_b }], learn: false }
  - { name: A with punishment, drive: *a, reinforce: punishment }
  - { name: A after, drive: *a, learn: false }
  - { name: B after, drive: *b, learn: false }
runs:
  - { name: intact }
  - { name: without dopamine, ablate: dopamine }
