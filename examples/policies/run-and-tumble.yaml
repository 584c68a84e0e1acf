title: How often should a spider tumble?
seeds: 0..19999
policy: run-and-tumble.js
world: # one food, smelt from anywhere, so that there is always a gradient to climb
  food_count: 1
  food_smell_range: 30
  perception: { perceptual_delay_ticks: 0 }
grid:
  params.tumble: [0, 0.1, 0.3, 0.6, 1]
conditions:
  intact:
  no smell: { lesion: smell }
measures:
  first_meal: { first: steps, among: meals > 0 }
  time_outside: { sum: not sheltered }
  fed: meals > 0
occupancy: true
