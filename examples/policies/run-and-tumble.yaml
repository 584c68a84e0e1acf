title: How often should a spider tumble?
seeds: 0..19999
policy: run-and-tumble.js
world: { food_smell_range: 4 } # a longer one saturates, and leaves no gradient to climb
grid:
  params.tumble: [0, 0.1, 0.3, 0.6, 1]
conditions:
  intact:
  no smell: { lesion: smell }
measures:
  first_meal: { first: steps, among: meals > 0 }
  time_outside: { sum: not sheltered }
occupancy: true
