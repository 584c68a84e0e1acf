# yaml-language-server: $schema=../../plan.schema.json
title: Is a hunter by sight or by smell worse, and does the map change the answer?
seeds: 0..19999
policy: forager
grid:
  map: [central_burrow, side_burrow, corridor_escape, two_shelters, exposed_feeding_ground, entrance_funnel]
conditions:
  lizard: { predators: [lizard] }
  sight: { predators: [visual_hunter] }
  smell: { predators: [olfactory_hunter] }
  both: { predators: [visual_hunter, olfactory_hunter] }
control: lizard
