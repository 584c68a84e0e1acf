# FlyBrain's closed loop, for MaleCNS: give the graph with --snapshot.
title: The hexapod's sensors move it, through the connectome
populations_from: malecns
seed: 7
steps: 1800
claims:
  - name: closed_loop
    hexapod: { feedback: true }
    conditions:
      motor_lesion: { ablate: motor }
      bank_lesion: { ablate: banks }
      left_lesion: { ablate: banks_left }
      swapped: { hexapod: { swap_sides: true } }
    measures: { lean: motor_left - motor_right }
    checks:
      - { value: banks, at_least: 1, otherwise: underpowered, reason: the banks are silent }
      - { value: motor, at_least: 1, reason: no motor cell spikes }
      - { value: motion, above: 0, reason: no trochanter or tibia moves }
      - { value: swapped.mirror_error, at_most: 1e-12, otherwise: wrong_direction, reason: the swapped run is no mirror image }
      - { value: lean - left_lesion.lean, at_least: 0, otherwise: wrong_direction, reason: the left banks move the right legs more }
      - { value: 1 - bank_lesion.motor / motor, at_least: 0.9, reason: motor cells spike without the banks }
      - { value: 1 - motor_lesion.motion / motion, at_least: 0.9, reason: the legs move without their motor cells }
