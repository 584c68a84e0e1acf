# FlyBrain's assay of the foreleg sensors, for MaleCNS: give the graph with --snapshot.
title: Which kinds of foreleg sensor reach the leg motor cells
populations_from: malecns
seed: 7
steps: 500
populations:
  left_without_chordotonal:
    { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: L, entryNerve: ProLN, except: left_chordotonal }
  left_without_leg:
    { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: L, entryNerve: ProLN, except: left_leg }
  right_without_chordotonal:
    { superclass: vnc_sensory, class: mechanosensory_proprioceptive, rootSide: R, entryNerve: ProLN, except: right_chordotonal }
claims:
  - name: <source>
    each:
      - { source: left_fore_bank, s: 1 }
      - { source: left_chordotonal, s: 1 }
      - { source: left_leg, s: 1 }
      - { source: left_without_chordotonal, s: 1 }
      - { source: left_without_leg, s: 1 }
      - { source: right_fore_bank, s: -1 }
      - { source: right_chordotonal, s: -1 }
      - { source: right_without_chordotonal, s: -1 }
    drive: [{ neurons: <source>, period_ms: 2.5, pulse_mv: 10 }]
    conditions: { lesion: { ablate: <source> } }
    measures: { lean: motor_left - motor_right }
    checks:
      - { value: <source>, at_least: 1, otherwise: underpowered, reason: the source is silent }
      - { value: motor, at_least: 1, reason: no motor cell spikes }
      - { value: <s> * lean, at_least: 0, otherwise: wrong_direction, reason: the other side answers more }
      - { value: 1 - lesion.motor / motor, at_least: 0.9, reason: motor cells spike without the source }
