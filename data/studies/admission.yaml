title: May a sixth proposer be admitted?
analyses: [admission]
