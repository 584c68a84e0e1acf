# yaml-language-server: $schema=../../plan.schema.json
title: What does perceptual delay cost under each level of noise?
seeds: 0..19999
policy: forager
grid:
  noise: [none, low, medium, high]
  perception.perceptual_delay_ticks: 0..3
# Each cell is compared with the cell that has the same noise and no delay.
control:
  perception.perceptual_delay_ticks: 0
