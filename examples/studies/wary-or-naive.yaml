title: Does a spider that learns from bites get fewer?
seeds: 0..4999
episodes: 20 # one life
policy: wary_forager
world:
  predators: [visual_hunter]
  extensions: { lifetime: 0, aversion: { tau: 2000 } }
conditions:
  naive: { extensions.aversion.alpha: 0 }
  wary:
control: naive
