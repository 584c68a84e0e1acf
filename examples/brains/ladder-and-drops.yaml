title: The ladder, and the loss of proposers, among hunters whose bites kill
world: { task: evade }
steps: 2_000_000
runs: 3
seeds: 0..999
variants:
  true_monolithic_matched:
  monolithic_matched:
  three_center_modular:
  four_center_modular:
  drop_visual_cortex:
  drop_sensory_cortex:
  drop_hunger_center:
  drop_sleep_center:
  drop_alert_center:
  # Each sense reaches two proposers or more, so these drop all that share one.
  drop_visual_and_alert: { brain: { drop: [visual_cortex, alert_center] } }
  drop_sensory_and_hunger: { brain: { drop: [sensory_cortex, hunger_center] } }
