"""Which senses does a recurrent network use? A GRU learns to imitate `forager`, and is then swept under lesions.

python examples/policies/recurrent_lesions.py --out lesions
"""

import argparse
import tempfile

import numpy as np
import salticid
import torch
from numpy.typing import NDArray
from salticid.datasets import read_episodes
from torch import nn
from torch.nn.utils.rnn import pad_sequence

SIGNALS, HIDDEN, ACTIONS = 75, 64, 9
BATCH, PADDING = 32, -100


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encode = nn.Sequential(nn.Linear(SIGNALS, 2 * HIDDEN), nn.ReLU())
        self.remember = nn.GRU(2 * HIDDEN, HIDDEN)
        self.choose = nn.Linear(HIDDEN, ACTIONS)

    def forward(self, observations: torch.Tensor, state: torch.Tensor | None) -> tuple[torch.Tensor, torch.Tensor]:
        """Observations are by tick, then episode, then signal."""
        hidden, after = self.remember(self.encode(observations), state)
        return self.choose(hidden), after


def imitate(lessons: int, updates: int) -> Network:
    with tempfile.TemporaryDirectory() as folder:
        # Seeds far from those that the network is tested on.
        salticid.record({"seeds": f"1000000..{1_000_000 + lessons - 1}"}, "forager", out=folder)
        episodes = list(read_episodes(folder))
    observations = pad_sequence([torch.tensor(each.observations[:-1]) for each in episodes])
    actions = pad_sequence([torch.tensor(each.actions) for each in episodes], padding_value=PADDING)
    torch.manual_seed(0)
    network = Network()
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, max_lr=0.02, total_steps=updates)
    for _ in range(updates):
        batch = torch.randint(lessons, (BATCH,))
        logits, _ = network(observations[:, batch], None)
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), actions[:, batch].flatten(), ignore_index=PADDING)
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
    return network.eval()


class Recurrent:
    """An episode keeps its slot, so its memory is one row of `state`, cleared when it begins."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.state = torch.zeros(1, 1, HIDDEN)

    @torch.no_grad()
    def __call__(self, observations: NDArray[np.float32], first: NDArray[np.bool_]) -> torch.Tensor:
        state = torch.where(torch.from_numpy(first)[:, None], 0.0, self.state)
        logits, self.state = self.network(torch.from_numpy(observations)[None], state)
        return torch.argmax(logits[0], dim=1)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--lessons", type=int, default=1000, help="episodes of forager to learn from")
parser.add_argument("--updates", type=int, default=500)
parser.add_argument("--seeds", type=int, default=2000, help="episodes under each lesion")
parser.add_argument("--out", default="lesions")
flags = parser.parse_args()

torch.set_num_threads(1)  # So small a network gains nothing from more.
plan = {
    "title": "Which senses does a recurrent network use?",
    "seeds": f"0..{flags.seeds - 1}",
    "conditions": {
        "intact": None,
        **{f"no {sense}": {"lesion": sense} for sense in ("vision", "smell", "memory", "daylight")},
        "its teacher": {"policy": "forager"},
    },
}
result = salticid.sweep(plan, policy=Recurrent(imitate(flags.lessons, flags.updates)), out=flags.out)
for condition in result["conditions"]:
    survival = condition["metrics"]["survival"]
    print(f"{condition['name']:12} survives {survival['mean']:6.1%} ({survival['low']:.1%} to {survival['high']:.1%})")
print(f"The report is in {salticid.report(flags.out)}")
