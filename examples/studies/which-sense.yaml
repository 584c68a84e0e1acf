# yaml-language-server: $schema=../../plan.schema.json
title: Which sense keeps the forager alive?
seeds: 0..49999
policy: forager
world:
  noise: low
  predators: [visual_hunter, olfactory_hunter]
conditions:
  intact:
  blind: { lesion: vision }
  no smell: { lesion: smell }
  no memory: { lesion: memory }
  no smell of predators: { lesion: [predator_smell_strength, predator_smell_dx, predator_smell_dy] }
  no sense of day and night: { lesion: daylight }
  standing still: { policy: stay }
control: intact
