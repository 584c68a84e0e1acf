# Each side's sensor should reach the motor neurons of its own side, and only through its relay.
title: Two relays, assayed
circuit:
  sensor_left: { size: 8, to: { relay_left: 40 } }
  sensor_right: { size: 8, to: { relay_right: 40 } }
  relay_left: { size: 3, to: { motor_left: 80 } }
  relay_right: { size: 3, to: { motor_right: 80 } }
  motor_left: { size: 2 }
  motor_right: { size: 2 }
populations: { left: motor_left, right: motor_right }
steps: 2000
trials: 10
claims:
  - name: the <side> sensor moves the <side> side
    each: [{ side: left, other: right }, { side: right, other: left }]
    drive: [{ neurons: sensor_<side> }]
    conditions:
      lesion: { silence: relay_<side> }
      mirror: { drive: [{ neurons: sensor_<other> }] }
    measures: { turn: <side> - <other> }
    checks:
      - { value: turn, at_least: 0, otherwise: wrong_direction, reason: the other side answers more }
      - { value: turn, at_least: 1, reason: no motor neuron answers }
      - { value: mirror.turn, at_most: -1, otherwise: wrong_direction, reason: the mirror side does not mirror it }
      - { value: 1 - lesion.turn / turn, at_least: 0.9, reason: the relay is not needed }
