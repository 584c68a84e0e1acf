# Measures that every scenario file may use. Their definitions follow BIONG.
version: 1
scenarios: {}
measures:
  alive: health > 0
  clean: alive and bites == 0
  progress: start.food_distance - observed.food_distance
  night_shelter: { mean: observed.on_shelter, among: observed.night > 0 }
  night_deep: { mean: observed.shelter_role_level == 1, among: observed.night > 0 }
  escaped: escapes > start.escapes
  steps_outside: { sum: not sheltered }
  exits: { sum: steps > 1 and before.sheltered and not sheltered }
  returns: { sum: steps > 1 and sheltered and not before.sheltered }
  first_debt: { first: sleep_debt }
  rested: sleep_ticks > 0 or sleep_debt < first_debt

  alarm: bites > before.bites or observed.predator_visible > 0.5
  alarm_step: { first: steps, among: alarm }
  alarm_distance: { first: observed.predator_distance, among: alarm }
  responses:
    sum: observed.shelter_role_level > 0.5 or observed.predator_distance >= alarm_distance + 2
    among: steps >= alarm_step

  visual_step: observed.dominant_predator_visual > 0
  olfactory_step: observed.dominant_predator_olfactory > 0
  visual_peak: { max: input.visual_predator_threat }
  olfactory_peak: { max: input.olfactory_predator_threat }
  visual_steps_led: { sum: visual_step and brain.dominant != "none" }
  olfactory_steps_led: { sum: olfactory_step and brain.dominant != "none" }
  visual_detected: visual_peak > 0 or visual_steps_led > 0
  olfactory_detected: olfactory_peak > 0 or olfactory_steps_led > 0
  # How many more of those steps the cortex for that sense led than the other cortex did.
  cortex_lead: if brain.dominant == "visual_cortex" then 1 else if brain.dominant == "sensory_cortex" then -1 else 0
  visual_engagement: { sum: cortex_lead, among: visual_step }
  olfactory_engagement: { sum: -cortex_lead, among: olfactory_step }
