# Six maps, short days and every kind of predator, but none of the scenarios' starts.
world:
  - &short { map: central_burrow, day_length: 18, night_length: 12 }
  - { <<: *short, map: central_burrow, food_count: 2, predators: [visual_hunter] }
  - { <<: *short, map: side_burrow }
  - { <<: *short, map: corridor_escape }
  - { <<: *short, map: two_shelters }
  - { <<: *short, map: entrance_funnel, predators: [olfactory_hunter] }
  - { <<: *short, map: exposed_feeding_ground, food_count: 2 }
  - { <<: *short, map: exposed_feeding_ground, predators: [visual_hunter, olfactory_hunter] }
validation_episodes: 240
ppo: { entropy: 0.08 }
