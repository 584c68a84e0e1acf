title: The ladder, and each proposer's loss, in ten days of life
world: { task: life }
steps: 3_000_000
runs: 3
seeds: 0..999
variants:
  - true_monolithic_matched
  - monolithic_matched
  - three_center_modular
  - four_center_modular
  - drop_visual_cortex
  - drop_sensory_cortex
  - drop_hunger_center
  - drop_sleep_center
  - drop_alert_center
