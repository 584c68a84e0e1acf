# FlyBrain's assay of descending neurons, for MaleCNS: give the graph with --snapshot.
title: Descending neurons reach the leg motor cells
populations_from: malecns
seed: 7
steps: 180
claims:
  - name: <source>
    # s is the side that should answer more, and 0 where only the mirror source is asked to do the opposite.
    each:
      - { source: dna02_left, mirror: dna02_right, s: 1 }
      - { source: dna02_right, mirror: dna02_left, s: -1 }
      - { source: dng13_left, mirror: dng13_right, s: 0 }
      - { source: dng13_right, mirror: dng13_left, s: 0 }
      - { source: mdn_left, mirror: mdn_right, s: 0 }
      - { source: mdn_right, mirror: mdn_left, s: 0 }
    drive: [{ neurons: <source>, period_ms: 2.5, pulse_mv: 10 }]
    conditions:
      source_lesion: { ablate: <source> }
      motor_lesion: { ablate: motor }
      mirror: { drive: [{ neurons: <mirror>, period_ms: 2.5, pulse_mv: 10 }] }
    measures: { lean: motor_left - motor_right }
    checks:
      - { value: <source>, at_least: 1, otherwise: underpowered, reason: the source is silent }
      - { value: motor, at_least: 1, reason: no motor cell spikes }
      - { value: mirror.motor, at_least: 1, otherwise: wrong_direction, reason: the mirror source moves no motor cell }
      - { value: <s> * lean, at_least: 0, otherwise: wrong_direction, reason: the other side answers more }
      - { value: lean * mirror.lean, at_most: 0, otherwise: wrong_direction, reason: both sources lean to one side }
      - { value: 1 - source_lesion.motor / motor, at_least: 0.9, reason: motor cells spike without the source }
      - { value: 1 - motor_lesion.motor / motor, at_least: 0.9, reason: the motor lesion does not silence them }
