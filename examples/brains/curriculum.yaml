# Trained on the core scenarios' own starts, and paid for their checks. Its scores on them are marked as such.
curriculum: core
brain: { dropout: 0, prior_weight: 0.002 }
ppo: { pass_reward: 100, entropy: 0.1, gae_lambda: 0.97 }
