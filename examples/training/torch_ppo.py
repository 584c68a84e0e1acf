"""PPO in one file, in CleanRL's manner, on a batch of mixed worlds.

pip install ./python torch && python examples/training/torch_ppo.py
"""

import argparse
import time

import gymnasium
import numpy as np
import salticid  # noqa: F401  (registers the environment)
import torch
from torch import nn
from torch.distributions import Categorical

ENVS, HORIZON, EPOCHS, MINIBATCH = 512, 32, 3, 2048
DISCOUNT, GAE_LAMBDA, CLIP, ENTROPY_BONUS, LEARNING_RATE = 0.99, 0.95, 0.2, 0.01, 2e-3
REWARD_SCALE = 0.1

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=3_000_000)
parser.add_argument("--seed", type=int, default=0)
arguments = parser.parse_args()
torch.manual_seed(arguments.seed)

worlds = [{"map": name} for name in ("central_burrow", "side_burrow", "two_shelters")]
env = gymnasium.make_vec("salticid/Spider-v0", ENVS, world=worlds, autoreset_mode="same_step")


def network(outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(75, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs))


actor, critic = network(9), network(1)
parameters = [*actor.parameters(), *critic.parameters()]
optimiser = torch.optim.Adam(parameters, LEARNING_RATE, eps=1e-5)

seen = torch.zeros(HORIZON, ENVS, 75)
actions = torch.zeros(HORIZON, ENVS, dtype=torch.long)
log_chances, rewards, continues, advantages = torch.zeros(4, HORIZON, ENVS)
observations = torch.as_tensor(env.reset(seed=arguments.seed)[0])
updates = max(1, arguments.steps // (ENVS * HORIZON))
returns: list[float] = []
started = time.perf_counter()

for update in range(1, updates + 1):
    optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - (update - 1) / updates)

    with torch.no_grad():
        for t in range(HORIZON):
            choice = Categorical(logits=actor(observations), validate_args=False)
            seen[t], actions[t] = observations, choice.sample()
            log_chances[t] = choice.log_prob(actions[t])
            rows, reward, terminated, truncated, infos = env.step(actions[t].numpy())
            observations = torch.as_tensor(rows)
            rewards[t] = REWARD_SCALE * torch.as_tensor(reward)
            continues[t] = torch.as_tensor(~(terminated | truncated))
            # A spider that ran out of time did not die, so its future still counts.
            if truncated.any():
                last_rows = torch.as_tensor(np.stack(infos["final_obs"][truncated]))
                rewards[t, truncated] += DISCOUNT * critic(last_rows)[:, 0]
            if "final_info" in infos:
                returns += infos["final_info"]["episode"]["r"][infos["_final_info"]].tolist()

        values = critic(torch.cat([seen, observations[None]]))[..., 0]
        later = torch.zeros(ENVS)
        for t in reversed(range(HORIZON)):
            surprise = rewards[t] + DISCOUNT * continues[t] * values[t + 1] - values[t]
            advantages[t] = later = surprise + DISCOUNT * GAE_LAMBDA * continues[t] * later
        targets = advantages + values[:-1]

    rollout = [tensor.flatten(0, 1) for tensor in (seen, actions, log_chances, advantages, targets)]
    for _ in range(EPOCHS):
        for picks in torch.randperm(ENVS * HORIZON).split(MINIBATCH):
            inputs, taken, old_log_chance, advantage, target = (tensor[picks] for tensor in rollout)
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            choice = Categorical(logits=actor(inputs), validate_args=False)
            ratio = (choice.log_prob(taken) - old_log_chance).exp()
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            value_error = (critic(inputs)[:, 0] - target).square()
            optimiser.zero_grad()
            (0.5 * value_error - gain - ENTROPY_BONUS * choice.entropy()).mean().backward()
            nn.utils.clip_grad_norm_(parameters, 0.5)
            optimiser.step()

    if (update % 20 == 0 or update == updates) and returns:
        steps = update * ENVS * HORIZON
        print(
            f"{steps:>9,} steps  return {np.mean(returns):6.2f}  {steps / (time.perf_counter() - started):,.0f} steps/s"
        )
        returns.clear()

env.close()
