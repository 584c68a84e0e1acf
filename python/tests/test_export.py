import numpy as np
import pytest
import torch
from conftest import cli
from safetensors.numpy import load_file
from salticid import export_policy
from salticid.sb3 import SpiderVecEnv
from stable_baselines3 import DQN, PPO
from torch import nn


def expect_same_logits(path, logits_of, signals=None):
    frames = cli("replay", "--policy", path, "--seed", 3, "--set", "noise=low")["frames"]
    rows = [[frame["signals"][name] for name in signals or frame["signals"]] for frame in frames[:-1]]
    expected = logits_of(torch.tensor(rows)).detach().numpy()
    assert np.ptp(expected, axis=0).max() > 0.003
    np.testing.assert_allclose([frame["brain"]["logits"] for frame in frames[1:]], expected, atol=1e-4, rtol=0)


def test_a_deep_network_gives_the_same_logits(tmp_path):
    torch.manual_seed(0)
    inner = nn.Sequential(nn.Linear(130, 7, bias=False), nn.Dropout(), nn.Tanh())
    network = nn.Sequential(nn.Linear(75, 130), nn.ReLU(), inner, nn.Linear(7, 64), nn.Linear(64, 9)).eval()
    network[-1].weight.data *= 200
    export_policy(network, tmp_path / "deep.safetensors")
    expect_same_logits(tmp_path / "deep.safetensors", network)
    assert np.array_equal(load_file(tmp_path / "deep.safetensors")["network.0.weight"], network[0].weight.detach())
    assert cli("sweep", "--policy", tmp_path / "deep.safetensors", "--seeds", "0..99")["episodes"] == 100
    with pytest.raises(FileExistsError):
        export_policy(network, tmp_path / "deep.safetensors")


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_stable_baselines_gives_the_same_logits(algorithm, tmp_path):
    observe = ["hunger_center", "night"]
    env = SpiderVecEnv(2, observe=observe)
    model = algorithm("MlpPolicy", env, seed=0, device="cpu").learn(200)
    env.close()
    policy = model.policy
    actor = policy.q_net if algorithm is DQN else nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net)
    export_policy(model, tmp_path / "brain", observe)
    expect_same_logits(tmp_path / "brain", actor, env.signal_names)


@pytest.mark.parametrize(
    ("layers", "message"),
    [
        ([nn.Linear(75, 8), nn.GELU(), nn.Linear(8, 9)], "got GELU"),
        ([nn.Linear(75, 4)], "expected 9 outputs, got 4"),
        ([nn.Linear(20, 9)], "reads 75 signals"),
    ],
)
def test_what_the_kernel_cannot_run_is_refused(layers, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        export_policy(nn.Sequential(*layers), tmp_path / "brain")
    assert not list(tmp_path.iterdir())
