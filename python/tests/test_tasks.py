"""The benchmark from Python, and what its trainers need."""

import pickle

import gymnasium
import numpy as np
import pytest
import salticid
import torch
from conftest import cli
from gymnasium.utils.env_checker import check_env
from salticid.sb3 import SpiderVecEnv
from salticid.tasks import TASKS

FEW_MAPS = {"map": {"pool": "0..3"}}


def test_the_ids_are_the_hosts_tasks():
    listed = {task["name"]: (tuple(task["reads"]), task["reward_threshold"]) for task in cli("tasks")["tasks"]}
    assert listed == TASKS
    for name, task in TASKS.items():
        assert gymnasium.spec(f"salticid/{name.title()}-v0").reward_threshold == task.reward_threshold > 0


@pytest.mark.parametrize("name", TASKS)
def test_each_passes_gymnasiums_checks_and_observes_what_it_needs(name):
    with gymnasium.make(f"salticid/{name.title()}-v0", level=2, world=FEW_MAPS) as env:
        check_env(env.unwrapped, skip_render_check=True)
        assert env.observation_space.shape == ({"detour": 320, "wary": 78, "life": 323}.get(name, 75),)


def test_the_layouts_are_for_training_unless_a_split_says_otherwise():
    def maps(**options):
        envs = gymnasium.make_vec("salticid/Detour-v0", 64, **options)
        envs.reset(seed=0)
        drawn = {envs.render_slot(slot).split("\n", 2)[2] for slot in range(64)}
        envs.close()
        return drawn

    assert maps() == maps(split="train")
    assert not maps() & maps(split="test")
    with pytest.raises(ValueError, match="level: expected it once"):
        maps(level=2, world={"level": 3})


@pytest.mark.parametrize("size", [5, 7])
def test_an_image_is_the_retinas_signals(make_vec, size):
    world = {"extensions": {"retina": {"size": size}}, "max_ticks": 3}
    options = {"world": world, "autoreset_mode": "same_step"}
    images, rows = make_vec(6, observation_mode="image", **options), make_vec(6, **options)
    both = make_vec(6, observation_mode="image", observe=["hunger"], **options)
    for envs in (images, rows, both):
        envs.reset(seed=1)
    for _ in range(3):
        (image, *_, infos), (row, *_), (parts, *_) = (envs.step([0] * 6) for envs in (images, rows, both))
        assert image in images.observation_space and image.any()
        np.testing.assert_array_equal(image, rows.extensions["retina"].reshape(6, 5, size, size))
        np.testing.assert_array_equal(parts["retina"], image)
        np.testing.assert_array_equal(parts["hunger"][:, 0], row[:, rows.signal_names.index("hunger")])
    assert infos["final_obs"][0].shape == (5, size, size)


def test_a_lesion_blanks_the_senses_that_it_names_and_survives_a_pickle(make_vec):
    blind, intact = make_vec(8, lesion="smell"), make_vec(8)
    blind = pickle.loads(pickle.dumps(blind.unwrapped))
    rows = [envs.reset(seed=0)[0] for envs in (blind, intact)]
    differing = {name for name, differs in zip(blind.signal_names, (rows[0] != rows[1]).any(0), strict=True) if differs}
    assert "food_smell_strength" in differing <= set(blind.senses["smell"])
    blind.close()


@pytest.mark.parametrize("slots", [3, 200])
def test_the_final_info_tells_how_the_episode_went(make_vec, slots):
    envs = make_vec(slots, task="evade", world=FEW_MAPS | {"max_ticks": 30}, autoreset_mode="next_step")
    envs.reset(seed=0)
    causes = set()
    for actions in np.random.default_rng(0).integers(4, size=(4000 // slots + 40, slots)):
        *_, terminated, truncated, infos = envs.step(actions)
        for slot in np.flatnonzero(terminated | truncated):
            state = envs.state(slot)
            told = {key: infos[key][slot] for key in ("score", "meals", "bites", "cause_of_death")}
            cause = None if state["outcome"] == "survived" else state["outcome"]
            assert told == {key: state[key] for key in ("score", "meals", "bites")} | {"cause_of_death": cause}
            causes.add(cause)
    assert {None, "predator"} <= causes


def test_a_curriculum_changes_each_slot_at_its_next_episode():
    env = SpiderVecEnv(2048, task="evade", world=FEW_MAPS, threads=2)
    env.reset()
    present = env.true_state_columns["predators"].index("present")
    env.set_world(FEW_MAPS | {"level": 3, "noise": "low"})
    changed = np.zeros(2048, bool)
    for actions in np.random.default_rng(0).integers(9, size=(30, 2048)):
        _, _, dones, infos = env.step(actions)
        changed |= dones
        np.testing.assert_array_equal(env.true_state()["predators"][..., present].sum(1), np.where(changed, 4, 2))
        assert all("score" in infos[slot] for slot in np.flatnonzero(dones))
    assert 0 < changed.mean() < 1
    spider = dict(zip(env.true_state_columns["spider"], env.true_state()["spider"][7], strict=True))
    assert [spider["x"], spider["y"]] == env.state(7)["cell"]
    with pytest.raises(ValueError, match="level"):
        env.set_world({"level": 9})
    env.close()


def test_a_callable_scores_as_its_export_does_with_the_retina_and_over_runs(tmp_path):
    def act(network):
        return lambda observations, first: network(torch.from_numpy(observations)).argmax(1)

    torch.manual_seed(0)
    networks = [torch.nn.Sequential(torch.nn.Linear(323, 9)) for _ in range(2)]
    for run, network in enumerate(networks):
        salticid.export_policy(network, tmp_path / f"{run}.safetensors", observe=["base", "retina", "aversion"])
    options = {"levels": [1], "seeds": "0..99", "threads": 1}
    exported = salticid.score({"life": sorted(tmp_path.iterdir())}, **options)
    called = salticid.score([act(each) for each in networks], tasks=["life"], out=tmp_path / "scores", **options)
    assert called["mean"]["mean"] == pytest.approx(exported["mean"]["mean"], rel=1e-12) and called["runs"] == 2
    assert salticid.verify(tmp_path / "scores", threads=1)["ok"]


def test_one_callable_gets_each_tasks_own_rows():
    widths = set()

    def stay(observations, first):
        widths.add(observations.shape[1])
        return np.full(len(first), 4)

    result = salticid.score(stay, tasks=["scan", "detour", "wary"], levels=[1], seeds="0..19", slots=32)
    assert (widths, result["mean"]["mean"]) == ({75, 320, 78}, 0)


def test_a_network_trained_blind_is_exported_blind(tmp_path, make_vec):
    torch.manual_seed(1)
    network = torch.nn.Sequential(torch.nn.Linear(75, 9))
    salticid.export_policy(network, tmp_path / "blind", env=make_vec(1, lesion="interoception"))
    salticid.export_policy(network, tmp_path / "intact")

    def returns(name, *flags):
        return cli("sweep", "--seeds=0..49", "--policy", tmp_path / name, *flags)["conditions"][0]["mean_return"]

    assert returns("blind") == returns("intact", "--lesion=interoception") != returns("intact")
