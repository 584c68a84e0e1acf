# salticid attribute examples/attribution/dusk.yaml --over daylight,hunger,fatigue,sleep_debt,predators
title: What the life brain's nightly retreat rests on
task: life
policy: reference
measures:
  home_by_day: { mean: sheltered, among: not night }
  home_by_night: { mean: sheltered, among: night }
  retreat: home_by_night - home_by_day
