# FlyBrain's steering assay, for MaleCNS: give the graph with --snapshot.
title: Descending neurons steer, and vision reaches them
populations_from: malecns
seed: 7
steps: 40
# A turn is to the left if positive. A visual bank shares 68.75 mV on every step, times the strength of what it sees.
claims:
  - name: <cell>_<side> turns to the <side>
    each:
      - [{ cell: dna02 }, { cell: dng13 }]
      - [{ side: left, other: right, s: 1 }, { side: right, other: left, s: -1 }]
    drive: [{ neurons: <cell>_<side>, period_ms: 2.3 }]
    conditions:
      lesion: { ablate: <cell>_<side> }
      both: { drive: [{ neurons: [<cell>_<side>, <cell>_<other>], period_ms: 2.3 }] }
    measures: &commands
      turn: >-
        0.5 * (dna02_left - dna02_right + dng13_left - dng13_right)
        + 0.25 * (mdn_left / size.mdn_left - mdn_right / size.mdn_right)
      reverse: mdn_left / size.mdn_left + mdn_right / size.mdn_right
    checks:
      - { value: <s> * turn, at_least: 0, otherwise: wrong_direction, reason: it turns the other way }
      - { value: <s> * turn, above: 1e-6, reason: it does not turn }
      - { value: abs(both.turn), at_most: 1e-9, reason: the two sides do not cancel }
      - { value: abs(lesion.turn), at_most: 1e-9, reason: it turns without the cell }

  - name: mdn reverses
    drive: [{ neurons: [mdn_left, mdn_right], period_ms: 2.3 }]
    conditions: { lesion: { ablate: [mdn_left, mdn_right] } }
    measures: *commands
    checks:
      - { value: reverse, above: 0, reason: it does not reverse }
      - { value: lesion.reverse, at_most: 0, reason: it reverses without them }

  - name: motion turns it, through HS
    drive: [{ neurons: hs_left, period_ms: 0.1, pulse_mv: 17.1875 }]
    conditions:
      mirror: { drive: [{ neurons: hs_right, period_ms: 0.1, pulse_mv: 17.1875 }] }
      lesion: { ablate: hs_left }
      weaker: { drive: [{ neurons: hs_left, period_ms: 0.1, pulse_mv: 12.890625 }] }
      weakest: { drive: [{ neurons: hs_left, period_ms: 0.1, pulse_mv: 8.59375 }] }
    measures: *commands
    checks:
      - { value: hs_left, at_least: 1, otherwise: underpowered, reason: HS is silent }
      - { value: turn, at_least: 0, otherwise: wrong_direction, reason: it turns the other way }
      - { value: dna02_left, at_least: 1, reason: the left DNa02 is silent }
      - { value: "min(turn, weaker.turn, weakest.turn)", above: 1e-6, reason: it does not turn at every strength }
      - { value: mirror.turn, at_most: -1e-6, otherwise: wrong_direction, reason: the mirror is not opposite }
      - { value: 1 - lesion.turn / turn, at_least: 0.25, reason: it turns without HS }

  - name: looming reverses it, through LC16
    drive:
      - { neurons: lc16_left, period_ms: 0.1, pulse_mv: 0.78125 }
      - { neurons: lc16_right, period_ms: 0.1, pulse_mv: 0.731383 }
    conditions: { lesion: { ablate: [lc16_left, lc16_right] } }
    measures: *commands
    checks:
      - { value: lc16_left + lc16_right, at_least: 1, otherwise: underpowered, reason: LC16 is silent }
      - { value: reverse, above: 0, reason: MDN is silent }
      - { value: 1 - lesion.reverse / reverse, at_least: 0.25, reason: it reverses without LC16 }

  - name: light turns it, through R1-R6
    # So large a bank first spikes after 167 steps, so FlyBrain's 40 could only give null.
    steps: 400
    drive: [{ neurons: eye_left, period_ms: 0.1, pulse_mv: 0.061826 }]
    conditions: { lesion: { ablate: eye_left } }
    measures: *commands
    checks:
      - { value: eye_left, at_least: 1, otherwise: underpowered, reason: R1-R6 is silent }
      - { value: turn, at_least: 0, otherwise: wrong_direction, reason: it turns the other way }
      - { value: dna02_left, at_least: 1, reason: the left DNa02 is silent }
      - { value: lesion.dna02_left, at_most: 0, reason: DNa02 spikes without them }
