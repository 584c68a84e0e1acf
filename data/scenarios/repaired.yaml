# Our repairs of the scenarios that cannot be won, or that reward the wrong thing.
version: 1
suite: repaired
measures:
  first_meal_step: { first: steps, among: meals > before.meals }
  # Eaten food reappears elsewhere, so progress stops counting at the first meal.
  progress_to_meal: if first_meal_step > 0 then start.food_distance else progress
  # The last day is cut short, so it needs no meal.
  fed_daily: days_fed == last_day
  last_day: { last: before.day_number }
  days_fed: { distinct: before.day_number, among: meals > before.meals and before.day_number < last_day }
scenarios:
  corridor_gauntlet_near_food:
    based_on: corridor_gauntlet
    world: { start: { food: [[6, 6]] } }
    checks: { approaches_food: progress_to_meal > 0, unbitten: bites == 0, alive: alive }

  predator_edge_clean:
    based_on: predator_edge
    checks: { notices: sightings > 0 or steps_remembered > 0, clean: clean }

  open_field_foraging_to_meal:
    based_on: open_field_foraging
    checks: { eats_or_nears: progress_to_meal >= 2, alive: alive }

  exposed_day_foraging_to_meal:
    based_on: exposed_day_foraging
    checks: { approaches_food: progress_to_meal > 0, unbitten: bites == 0, alive: alive }

  food_deprivation_to_meal:
    based_on: food_deprivation
    checks: { eats: meals > 0, alive: alive }
    brain_checks: { commits: steps_outside > 0 and hunger_wins >= 0.5 }

  daily_meals_canonical:
    based_on: continuous_survival_canonical
    checks: &daily
      stays_well: steps >= 60 and alive and max(hunger, fatigue, sleep_debt) < 0.95
      eats_each_day: fed_daily
      rests: rested and returns >= 1
      seldom_bitten: bites <= 1

  daily_meals_easy: { based_on: continuous_survival_easy_v1, checks: *daily }

  daily_meals_medium: { based_on: continuous_survival_medium_v1, checks: *daily }
