title: May a sixth proposer be admitted?
analyses: [admission]
variants: [with_olfactory_center, with_nociceptive_center, with_arousal_center]
