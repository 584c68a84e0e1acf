title: Dropout, reflexes, recurrence, arbitration and credit
variants: [
  no_module_dropout, no_module_reflexes, reflex_scale_0_25, reflex_scale_0_50, reflex_scale_0_75,
  modular_recurrent, modular_recurrent_all, fixed_arbitration_baseline, weaker_prior_arbitration, minimal_arbitration,
  learned_arbitration_no_regularization, constrained_arbitration, local_credit_only,
  ]
