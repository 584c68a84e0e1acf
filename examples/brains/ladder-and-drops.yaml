title: The ladder, each proposer's loss, and three candidates
analyses: [admission] # adds A2, A3 and the five drops
variants:
  - true_monolithic_policy
  - true_monolithic_matched
  - monolithic_policy
  - monolithic_matched
  - with_olfactory_center
  - with_nociceptive_center
  - with_arousal_center
