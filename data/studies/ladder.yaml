title: From one network to five proposers
variants:
  - true_monolithic_policy
  - true_monolithic_matched
  - monolithic_policy
  - monolithic_matched
  - three_center_modular
  - four_center_modular
