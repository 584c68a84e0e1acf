import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from salticid import CallOrderError
from salticid.cleanrl import SpiderCleanRLEnv
from salticid.sb3 import SpiderVecEnv
from salticid.tianshou import SpiderTianshouEnv
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy

EXAMPLES = Path(__file__).parents[2] / "examples" / "training"


def test_the_vec_env_agrees_with_the_gymnasium_one(make_vec):
    world = {"max_ticks": 45}
    sb3, gym = SpiderVecEnv(16, world=world), make_vec(16, autoreset_mode="same_step", world=world)
    sb3.seed(4)
    assert np.array_equal(sb3.reset(), gym.reset(seed=4)[0])
    endings = set()
    for actions in np.random.default_rng(0).integers(9, size=(100, 16)):
        observations, rewards, dones, infos = sb3.step(actions)
        expected, expected_rewards, terminated, truncated, gym_infos = gym.step(actions)
        assert np.array_equal(observations, expected)
        assert (rewards.tolist(), dones.tolist()) == (expected_rewards.tolist(), (terminated | truncated).tolist())
        for slot in np.flatnonzero(dones):
            assert np.array_equal(infos[slot]["terminal_observation"], gym_infos["final_obs"][slot])
            assert infos[slot]["TimeLimit.truncated"] == truncated[slot]
            logged = [gym_infos["final_info"][key][slot] for key in ("episode_return", "episode_length")]
            assert [infos[slot]["episode"][key] for key in "rl"] == logged
            endings.add(infos[slot]["TimeLimit.truncated"])
    assert endings == {True, False}

    sb3.set_options({"episode": 9})
    sb3.reset()
    sb3.reset()
    assert [state["episode"] for state in sb3.env_method("state", indices=[0, 5])] == [9 + 16, 9 + 16]
    assert sb3.get_attr("render_mode", 0) == [None]
    with pytest.raises(AttributeError):
        sb3.get_attr("legs")
    with pytest.raises(AttributeError, match=r"set_attr: expected render_mode.* got 'world'"):
        sb3.set_attr("world", {"noise": "high"})
    sb3.set_attr("render_mode", "ansi")
    assert sb3.env_method("render", indices=0)[0].startswith("tick 0")
    sb3.close()


def test_the_cleanrl_env_has_the_infos_of_gymnasium_0_29(make_vec):
    old, new = SpiderCleanRLEnv(8, max_episode_steps=9), make_vec(8, autoreset_mode="same_step", max_episode_steps=9)
    assert np.array_equal(old.reset(seed=4)[0], new.reset(seed=4)[0])
    logged = 0
    for actions in np.random.default_rng(0).integers(9, size=(20, 8)):
        (*ours, infos), (*theirs, expected) = old.step(actions), new.step(actions)
        assert all(map(np.array_equal, ours, theirs, strict=True))
        for slot, info in enumerate(infos.get("final_info", [])):
            if info and "episode" in info:
                assert info["episode"] == {key: expected["final_info"]["episode"][key][slot] for key in "rl"}
                assert np.array_equal(infos["final_observation"][slot], expected["final_obs"][slot])
                logged += 1
    assert logged >= 16
    old.close()


def test_the_tianshou_env_steps_and_resets_chosen_slots(make_vec):
    ours, gym = SpiderTianshouEnv(3, max_episode_steps=2), make_vec(3, max_episode_steps=2)
    ours.seed([1, 2, 3])
    assert len(ours) == 3
    assert np.array_equal(ours.reset()[0], gym.reset(seed=[1, 2, 3])[0])
    for _ in range(2):
        (*chosen, infos), (*every, _) = ours.step([1, 3], [2, 0]), gym.step([3, 0, 1])
        assert all(np.array_equal(some, whole[[2, 0]]) for some, whole in zip(chosen, every, strict=True))
        assert infos.tolist() == [{"env_id": 2}, {"env_id": 0}]
    with pytest.raises(CallOrderError, match="slot 1 has finished, or was left out"):
        ours.step([0], [1])
    assert np.array_equal(ours.reset(env_id=[2])[0], gym.reset()[0][2:])
    with pytest.raises(AttributeError, match="SpiderTianshouEnv"):
        _ = gym.is_async
    ours.close()


def test_ppo_learns():
    env = SpiderVecEnv(64)
    model = PPO("MlpPolicy", env, n_steps=32, batch_size=512, n_epochs=4, learning_rate=1e-3, seed=0, device="cpu")
    before, _ = evaluate_policy(model, env, 256, deterministic=False)
    model.learn(200_000)
    after, _ = evaluate_policy(model, env, 256, deterministic=False)
    assert after > before + 8
    assert len(model.ep_info_buffer) == 100
    env.close()


def test_ppo_takes_dict_observations():
    env = SpiderVecEnv(8, observation_mode="dict")
    assert PPO("MultiInputPolicy", env, n_steps=128, n_epochs=1, device="cpu").learn(1024).ep_info_buffer
    env.close()


@pytest.mark.parametrize("example", ["sb3_ppo.py", "torch_ppo.py"])
def test_the_examples_run(example, tmp_path):
    output = subprocess.check_output([sys.executable, EXAMPLES / example, "--steps=20000"], cwd=tmp_path, text=True)
    assert "return" in output
