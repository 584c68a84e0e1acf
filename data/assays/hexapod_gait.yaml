# FlyBrain's gait assay. It needs no connectome: each tripod's coxae are swept one way and then the other, at 5 Hz.
# No foot ever lifts, so its verdict is null.
title: Alternating tripods, in the reference hexapod
steps: 1800
populations:
  a_anterior: [left_fore_anterior, right_middle_anterior, left_hind_anterior]
  a_posterior: [left_fore_posterior, right_middle_posterior, left_hind_posterior]
  b_anterior: [right_fore_anterior, left_middle_anterior, right_hind_anterior]
  b_posterior: [right_fore_posterior, left_middle_posterior, right_hind_posterior]
claims:
  - name: gait
    hexapod: true
    drive:
      - { neurons: a_anterior, period_ms: 4, end_ms: 100 }
      - { neurons: a_posterior, period_ms: 1, start_ms: 100 }
      - { neurons: b_posterior, period_ms: 1, end_ms: 100 }
      - { neurons: b_anterior, period_ms: 4, start_ms: 100 }
    conditions:
      lesion: { ablate: "*" }
      damped: { hexapod: { damping: 1.1 } }
      heavy: { hexapod: { mass: 1.2, friction: 0.8 } }
    checks:
      - { value: x, above: -1e-5, otherwise: wrong_direction, reason: the thorax goes backward }
      - { value: "min(x, damped.x, heavy.x)", at_least: 1e-5, reason: the thorax does not go forward }
      - { value: abs(y), at_most: 0.2, reason: the thorax drifts aside }
      - { value: margin, at_least: -0.02, reason: the feet do not support the thorax }
      - { value: "min(tripod_a, tripod_b)", at_least: 1, reason: a tripod never stands alone }
      - { value: 1 - lesion.x / x, at_least: 0.9, reason: the thorax goes forward without its motor cells }
circuit:
  left_fore_anterior: {}
  left_fore_posterior: {}
  right_fore_anterior: {}
  right_fore_posterior: {}
  left_middle_anterior: {}
  left_middle_posterior: {}
  right_middle_anterior: {}
  right_middle_posterior: {}
  left_hind_anterior: {}
  left_hind_posterior: {}
  right_hind_anterior: {}
  right_hind_posterior: {}
