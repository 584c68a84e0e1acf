title: What makes the life brain go home at dusk?
task: life
policy: reference
seeds: 0..999
measures:
  # By steps, and not by the sky, since one condition changes the sky. Night is the last 24 of every 60.
  home_by_day: { mean: sheltered, among: steps mod 60 < 36 }
  home_by_night: { mean: sheltered, among: steps mod 60 >= 36 }
  retreat: home_by_night - home_by_day
conditions:
  intact:
  endless day: { interventions: [{ when: tick == 35, set: { tick: 0 } }] }
  daylight unseen: { lesion: daylight }
  never tired: { interventions: [{ set: { fatigue: 0.05, sleep_debt: 0.05 } }] }
  fed at dusk: { interventions: [{ when: steps mod 60 == 36, set: { hunger: 0.1 } }] }
  hungry at dusk: { interventions: [{ when: steps mod 60 == 36, set: { hunger: 0.7 } }] }
