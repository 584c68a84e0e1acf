title: How much of each interface is needed
analyses: [probes]
variants: [
  visual_v1, visual_v2, visual_v3, sensory_v1, sensory_v2, sensory_v3, hunger_v1, hunger_v2, hunger_v3,
  sleep_v1, sleep_v2, sleep_v3, alert_v1, alert_v2, alert_v3,
  ]
