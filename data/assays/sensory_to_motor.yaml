# FlyBrain's assay of the sensor banks, for MaleCNS: give the graph with --snapshot.
title: Each leg's sensors reach the leg motor cells
populations_from: malecns
seed: 7
steps: 180
claims:
  - name: <source>
    each:
      - { source: left_fore_bank, mirror: right_fore_bank, s: 1 }
      - { source: right_fore_bank, mirror: left_fore_bank, s: -1 }
      - { source: left_middle_bank, mirror: right_middle_bank, s: 1 }
      - { source: right_middle_bank, mirror: left_middle_bank, s: -1 }
      - { source: left_hind_bank, mirror: right_hind_bank, s: 1 }
      - { source: right_hind_bank, mirror: left_hind_bank, s: -1 }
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
      - { value: 1 - source_lesion.motor / motor, at_least: 0.9, reason: motor cells spike without the source }
      - { value: 1 - motor_lesion.motor / motor, at_least: 0.9, reason: the motor lesion does not silence them }
