"""An exported brain acts as its model did behind its wrappers, or the export is refused."""

import gymnasium
import numpy as np
import pytest
import torch
from conftest import SPIDER, cli
from gymnasium.wrappers import NormalizeObservation, TransformObservation
from salticid import export_policy
from salticid.sb3 import SpiderVecEnv
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.vec_env import VecCheckNan, VecFrameStack, VecNormalize
from torch import nn

WORLD = {"map": "side_burrow", "max_ticks": 60}
SEEDS = range(200)


def train(env, steps=256):
    return PPO("MlpPolicy", env, n_steps=32, batch_size=32 * getattr(env, "num_envs", 1), seed=0).learn(steps)


def reloaded(model, folder, **options):
    model.save(folder / "model.zip")
    return type(model).load(folder / "model.zip", **options)


@pytest.fixture
def expect_same_play(make_vec):
    def check(path, model, normalise=lambda rows: rows, observe=None):
        env = make_vec(len(SEEDS), world=WORLD, observe=observe)
        rows, _ = env.reset(seed=SEEDS)
        playing, returns = np.ones(len(SEEDS), bool), np.zeros(len(SEEDS))
        while playing.any():
            rows, rewards, terminated, truncated, _ = env.step(model.predict(normalise(rows), deterministic=True)[0])
            returns += rewards * playing
            playing &= ~(terminated | truncated)
        world = [f"--set={key}={value}" for key, value in WORLD.items()]
        [played] = cli("sweep", "--policy", path, "--seeds", f"0..{SEEDS[-1]}", *world)["conditions"]
        assert played["mean_return"] == pytest.approx(returns.mean(), abs=0.01)

    return check


@pytest.mark.parametrize("clip", [10.0, 1.0, np.inf])
def test_vec_normalize_goes_into_the_brain(clip, tmp_path, expect_same_play):
    env = VecNormalize(VecCheckNan(SpiderVecEnv(32, world=WORLD)), clip_obs=clip)
    model = train(env, 10_000)
    export_policy(model, tmp_path / "live")
    expect_same_play(tmp_path / "live", model, env.normalize_obs)

    plain = SpiderVecEnv(32, world=WORLD)
    loaded = reloaded(model, tmp_path)
    for bare, given in [(loaded, None), (loaded, plain), (reloaded(model, tmp_path, env=plain), None)]:
        with pytest.raises(ValueError, match="VecNormalize"):
            export_policy(bare, tmp_path / "loaded", env=given)
    with pytest.raises(ValueError, match="pass the whole model"):
        export_policy(model.policy, tmp_path / "policy")

    env.save(tmp_path / "statistics")
    export_policy(loaded, tmp_path / "loaded", env=VecNormalize.load(tmp_path / "statistics", plain))
    export_policy(model.policy, tmp_path / "policy", env=env)
    assert len({(tmp_path / name).read_bytes() for name in ("live", "loaded", "policy")}) == 1


def test_normalize_observation_goes_into_the_brain(tmp_path, expect_same_play):
    env = NormalizeObservation(gymnasium.make(SPIDER, world=WORLD))
    model = train(env, 512)
    env.update_running_mean = False
    export_policy(model, tmp_path / "brain")
    expect_same_play(tmp_path / "brain", model, env.observation)
    with pytest.raises(ValueError, match="nothing shows"):
        export_policy(reloaded(model, tmp_path), tmp_path / "loaded")


@pytest.mark.parametrize("algorithm", [PPO, DQN])
def test_a_loaded_plain_model_knows_its_signals_and_world(algorithm, tmp_path, expect_same_play):
    observe = ["night", "hunger_center"]
    env = SpiderVecEnv(4, world=WORLD, observe=observe)
    model = reloaded(train(env) if algorithm is PPO else DQN("MlpPolicy", env, seed=0).learn(400), tmp_path)
    with pytest.raises(ValueError, match="with night in column 0"):
        export_policy(model, tmp_path / "brain", observe[::-1])
    export_policy(model, tmp_path / "brain")
    expect_same_play(tmp_path / "brain", model, observe=observe)
    scored = cli("evaluate", tmp_path / "brain", "--seeds", "0..99")["conditions"]
    world = [f"--set={key}={value}" for key, value in WORLD.items()]
    [swept] = cli("sweep", "--policy", tmp_path / "brain", "--seeds", "0..99", *world)["conditions"]
    assert scored[0]["mean_return"] == swept["mean_return"]


def test_a_loaded_dqn_that_was_normalised_is_refused(tmp_path):
    model = DQN("MlpPolicy", VecNormalize(SpiderVecEnv(4)), seed=0).learn(200)
    for options in ({}, {"env": SpiderVecEnv(4)}):
        with pytest.raises(ValueError, match="VecNormalize"):
            export_policy(reloaded(model, tmp_path, **options), tmp_path / "brain")


def test_other_wrappers_are_refused(tmp_path):
    halved = TransformObservation(gymnasium.make(SPIDER), lambda row: row / 2, None)
    model = train(halved, 32)
    with pytest.raises(ValueError, match="got TransformObservation"):
        export_policy(model, tmp_path / "brain")
    with pytest.raises(ValueError, match="nothing shows"):
        export_policy(reloaded(model, tmp_path), tmp_path / "brain")
    with pytest.raises(ValueError, match="got VecFrameStack"):
        export_policy(train(VecFrameStack(SpiderVecEnv(2), 2), 64), tmp_path / "brain")
    assert not (tmp_path / "brain").exists()


def test_a_bare_network_takes_the_normalisation_of_its_env(make_vec, tmp_path):
    env = gymnasium.wrappers.vector.NormalizeObservation(make_vec(64))
    env.reset(seed=0)
    for actions in np.random.default_rng(0).integers(9, size=(120, 64)):
        env.step(actions)
    env.update_running_mean = False
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(75, 16), nn.Tanh(), nn.Linear(16, 9))
    export_policy(network, tmp_path / "brain", env=env)
    frames = cli("replay", "--policy", tmp_path / "brain", "--seed", 3)["frames"]
    rows = env.observations(np.array([list(frame["signals"].values()) for frame in frames[:-1]], np.float32))
    expected = network(torch.tensor(rows, dtype=torch.float32)).detach()
    np.testing.assert_allclose([frame["brain"]["logits"] for frame in frames[1:]], expected, atol=1e-4, rtol=0)
