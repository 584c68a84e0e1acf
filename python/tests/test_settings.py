"""Every keyword applies, or is refused."""

import gymnasium
import pytest
from conftest import SPIDER
from salticid import SpiderVectorEnv


@pytest.mark.parametrize("limit", [5, 130])
def test_max_episode_steps_is_the_episodes_length(make_vec, limit):
    with gymnasium.make(SPIDER, max_episode_steps=limit) as env:
        stay = env.unwrapped.action_names.index("STAY")
        for seed in range(50):
            env.reset(seed=seed)
            rewards, terminated, truncated = [], False, False
            while not (terminated or truncated):
                _, reward, terminated, truncated, info = env.step(stay)
                rewards.append(reward)
            if truncated:
                break
    assert truncated
    assert (info["episode_return"], info["episode_length"]) == (pytest.approx(sum(rewards), abs=1e-3), limit)
    for mode in ("vector_entry_point", "sync"):
        batch = make_vec(1, mode, max_episode_steps=limit)
        batch.reset(seed=[seed])
        assert [batch.step([stay])[3][0] for _ in range(limit)] == [False] * (limit - 1) + [True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_episode_steps": 5, "world": {"max_ticks": 6}}, "max_ticks of 6, got 5"),
        ({"max_episode_steps": 0}, "max_episode_steps: expected a whole number"),
        ({"copy": "no"}, "copy: expected True or False"),
        ({"token": "open sesame"}, "token: is for a server"),
        ({"snapshot": "saved.bin"}, "snapshot: expected the bytes"),
        ({"observ": ["night"]}, "did you mean 'observe'"),
    ],
)
def test_a_keyword_that_cannot_apply_is_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        SpiderVectorEnv(2, **options)


def test_a_snapshot_must_agree_with_the_other_keywords(make_vec):
    env = make_vec(3, autoreset_mode="same_step")
    env.reset(seed=0)
    snapshot = env.snapshot()
    assert make_vec(3, autoreset_mode="same_step", snapshot=snapshot).snapshot() == snapshot
    clashes = {"num_envs": 8, "autoreset_mode": "next_step", "reward_components": True, "world": {}}
    for name, value in (clashes | {"max_episode_steps": 5, "observation_mode": "dict"}).items():
        with pytest.raises(ValueError, match=name):
            make_vec(snapshot=snapshot, **{name: value})
    with pytest.raises(ValueError, match="num_envs=1"):
        SpiderVectorEnv(1, snapshot=snapshot)
    with pytest.raises(ValueError, match="num_envs=1"):
        gymnasium.make(SPIDER, snapshot=snapshot)


def test_a_single_environment_steps_on_from_a_snapshot():
    with gymnasium.make(SPIDER) as env:
        env.reset(seed=2)
        with gymnasium.make(SPIDER, snapshot=env.unwrapped.snapshot()) as twin:
            assert twin.step(1)[0].tolist() == env.step(1)[0].tolist()
