# FlyBrain's direct assay. It needs no connectome: each motor group is one cell, made to spike on every step of the body.
title: Each motor group moves its joint of the reference hexapod
steps: 1800
claims:
  - name: <leg>_<group>
    each:
      - # s is 1 on the left.
        - { leg: left_fore, opposite: right_fore, s: 1 }
        - { leg: right_fore, opposite: left_fore, s: -1 }
        - { leg: left_middle, opposite: right_middle, s: 1 }
        - { leg: right_middle, opposite: left_middle, s: -1 }
        - { leg: left_hind, opposite: right_hind, s: 1 }
        - { leg: right_hind, opposite: left_hind, s: -1 }
      - # The joint should turn by `sign`, and a coxa by s as well.
        - { group: anterior, antagonist: posterior, joint: coxa, sign: 1, by_side: 1 }
        - { group: posterior, antagonist: anterior, joint: coxa, sign: -1, by_side: 1 }
        - { group: trochanter_extensor, antagonist: trochanter_flexor, joint: trochanter, sign: 1, by_side: 0 }
        - { group: trochanter_flexor, antagonist: trochanter_extensor, joint: trochanter, sign: -1, by_side: 0 }
        - { group: tibia_extensor, antagonist: tibia_flexor, joint: tibia, sign: 1, by_side: 0 }
        - { group: tibia_flexor, antagonist: tibia_extensor, joint: tibia, sign: -1, by_side: 0 }
    hexapod: true
    drive: [{ neurons: { type: <leg>_<group> }, period_ms: 1 }]
    conditions:
      lesion: { ablate: <leg>_<group> }
      antagonist_lesion: { ablate: <leg>_<antagonist> }
      mirror: { drive: [{ neurons: { type: <opposite>_<group> }, period_ms: 1 }] }
      damped: { hexapod: { damping: 1.1 } }
      heavy: { hexapod: { mass: 1.2, friction: 0.8 } }
    measures:
      turn: <sign> * (<s>) ^ <by_side> * angle.<leg>_<joint>
      opposite_turn: <sign> * (0 - <s>) ^ <by_side> * angle.<opposite>_<joint>
    checks:
      - value: min(turn, mirror.opposite_turn, damped.turn, heavy.turn)
        above: -1e-6
        otherwise: wrong_direction
        reason: the joint turns the other way
      - value: min(turn, mirror.opposite_turn, damped.turn, heavy.turn, antagonist_lesion.turn)
        at_least: 1e-6
        reason: the joint does not turn
      - { value: 1 - lesion.turn / turn, at_least: 0.9, reason: the joint turns without its group }
circuit:
  left_fore_anterior: {}
  left_fore_posterior: {}
  left_fore_trochanter_flexor: {}
  left_fore_trochanter_extensor: {}
  left_fore_tibia_flexor: {}
  left_fore_tibia_extensor: {}
  right_fore_anterior: {}
  right_fore_posterior: {}
  right_fore_trochanter_flexor: {}
  right_fore_trochanter_extensor: {}
  right_fore_tibia_flexor: {}
  right_fore_tibia_extensor: {}
  left_middle_anterior: {}
  left_middle_posterior: {}
  left_middle_trochanter_flexor: {}
  left_middle_trochanter_extensor: {}
  left_middle_tibia_flexor: {}
  left_middle_tibia_extensor: {}
  right_middle_anterior: {}
  right_middle_posterior: {}
  right_middle_trochanter_flexor: {}
  right_middle_trochanter_extensor: {}
  right_middle_tibia_flexor: {}
  right_middle_tibia_extensor: {}
  left_hind_anterior: {}
  left_hind_posterior: {}
  left_hind_trochanter_flexor: {}
  left_hind_trochanter_extensor: {}
  left_hind_tibia_flexor: {}
  left_hind_tibia_extensor: {}
  right_hind_anterior: {}
  right_hind_posterior: {}
  right_hind_trochanter_flexor: {}
  right_hind_trochanter_extensor: {}
  right_hind_tibia_flexor: {}
  right_hind_tibia_extensor: {}
