"""Trains RLlib's PPO. Each runner starts one simulator, which steps its whole batch.

pip install ./python "ray[rllib]" torch && python examples/training/rllib_ppo.py
"""

import argparse
from typing import Any

import ray
from ray.rllib.algorithms.ppo import PPOConfig
from ray.tune.registry import register_env

BATCH_STEPS = 8192


def create(config: dict[str, Any]) -> Any:
    """Runs inside the runner's process. RLlib adds `num_envs` to the config."""
    import salticid

    return salticid.SpiderVectorEnv(**config)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=200_000)
arguments = parser.parse_args()

ray.init(include_dashboard=False)
register_env("spider", create)
algorithm = (
    PPOConfig()
    .environment("spider", env_config={"world": {"noise": "low"}, "threads": 1})
    .env_runners(num_env_runners=1, num_envs_per_env_runner=64, gym_env_vectorize_mode="vector_entry_point")
    .training(train_batch_size_per_learner=BATCH_STEPS, minibatch_size=512, num_epochs=4, lr=1e-3, lambda_=0.95)
    .build_algo()
)
for steps in range(BATCH_STEPS, arguments.steps + BATCH_STEPS, BATCH_STEPS):
    print(f"{steps:>9,} steps  return {algorithm.train()['env_runners']['episode_return_mean']:6.2f}")
algorithm.stop()
