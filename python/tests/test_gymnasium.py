import copy
import pickle

import gymnasium
import numpy as np
import pytest
import salticid
from conftest import NOISY, SPIDER, cli
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics


def actions_for(envs, steps=100):
    return np.random.default_rng(0).integers(9, size=(steps, envs))


def same(ours, theirs):
    return data_equivalence(ours, theirs, exact=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"world": NOISY, "observation_mode": "dict", "reward_components": True}])
def test_check_env(options):
    with gymnasium.make(SPIDER, **options) as env:
        check_env(env.unwrapped)


@pytest.mark.parametrize("options", [{}, {"observation_mode": "dict", "reward_components": True}])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_matches_sync_vector_env_step_for_step(make_vec, mode, options):
    ours = make_vec(4, autoreset_mode=mode, world=NOISY, **options)
    theirs = make_vec(4, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, world=NOISY, **options)
    assert (ours.observation_space, ours.action_space) == (theirs.observation_space, theirs.action_space)
    assert ours.metadata["autoreset_mode"] is mode
    assert same(ours.reset(seed=[5, 0, 2**32 - 1, 5]), theirs.reset(seed=[5, 0, 2**32 - 1, 5]))
    endings = np.zeros(2)
    for actions in actions_for(4, 400):
        step = ours.step(actions)
        # SyncVectorEnv has these only over RecordEpisodeStatistics.
        for key in ("episode", "_episode"):
            step[4].get("final_info", {}).pop(key, None)
        assert same(step, theirs.step(actions))
        endings += step[2].sum(), step[3].sum()
        if mode is AutoresetMode.DISABLED and (done := step[2] | step[3]).any():
            options = {"reset_mask": done}
            assert same(ours.reset(options=options), theirs.reset(options=dict(options)))
            assert "reset_mask" in options
    assert endings.all()
    for seed in (None, [None, 3, None, 4]):
        assert same(ours.reset(seed=seed), theirs.reset(seed=seed))


def test_the_values_are_the_hosts():
    frames = cli("replay", "--seed", 7, "--episode", 3, "--set", "noise=high")["frames"]
    with gymnasium.make(SPIDER, world={"noise": "high"}) as env:
        spider = env.unwrapped
        observation, _ = env.reset(seed=7, options={"episode": 3})
        for before, after in zip(frames, frames[1:], strict=False):  # noqa: RUF007
            assert dict(zip(spider.signal_names, observation.tolist(), strict=True)) == before["signals"]
            observation, reward, terminated, truncated, info = env.step(spider.action_names.index(after["action"]))
            assert reward == after["reward"]
        assert terminated or truncated
        assert (info["episode_return"], info["episode_length"]) == (frames[-1]["return"], len(frames) - 1)


def test_neighbouring_seeds_slots_and_successive_episodes_share_nothing(make_vec):
    env = make_vec(64)
    rows = [env.reset(seed=seed)[0] for seed in (None, 0, None, 1, np.int64(2), np.arange(100, 164))]
    assert len(np.unique(np.concatenate(rows), axis=0)) == 6 * 64
    assert same(env.reset(seed=np.uint8(1))[0], rows[3])
    assert not same(make_vec(64).reset()[0], rows[0])


@pytest.mark.parametrize("seed", [-1, 2**32, 1.0, "7", True, [1], [1, -1]])
def test_unusable_seeds_are_refused(make_vec, seed):
    with pytest.raises(ValueError, match="seed"):
        make_vec(2).reset(seed=seed)


@pytest.mark.parametrize("options", [{"threads": 3}, {"threads": 3, "shared_memory": False}, {"copy": False}])
def test_results_do_not_depend_on_batch_threads_or_transport(make_vec, options):
    wide, narrow = (make_vec(n, autoreset_mode="same_step", **o) for n, o in ((700, options), (2, {"threads": 1})))
    assert same(wide.reset(seed=range(700))[0][-2:], narrow.reset(seed=[698, 699])[0])
    for actions in actions_for(700):
        (*ours, our_infos), (*theirs, their_infos) = wide.step(actions), narrow.step(actions[-2:])
        assert same([array[-2:] for array in ours], theirs)
        if their_infos:
            assert same(our_infos["final_obs"][-2:], their_infos["final_obs"])


def test_kept_results_survive_later_steps_and_closing(make_vec):
    env = make_vec(32, autoreset_mode="same_step", reward_components=True, max_episode_steps=3)
    env.reset(seed=0)
    kept = [(step, copy.deepcopy(step)) for step in map(env.step, actions_for(32, 12))]
    env.close()
    assert "final_obs" in kept[2][0][4]
    assert all(same(step, duplicate) for step, duplicate in kept)


def test_lent_observations_stay_valid_as_memory_grows(make_vec):
    env, twin = make_vec(2, copy=False, render_mode="rgb_array"), make_vec(2)
    lent, _ = env.reset(seed=1)
    twin.reset(seed=1)
    assert env.render_slot(1).shape == (384, 384, 3)
    env.snapshot()
    env.step([0, 1])
    env.close()
    assert same(lent, twin.step([0, 1])[0])


def test_episode_logs_agree(make_vec):
    env = NormalizeObservation(RecordEpisodeStatistics(make_vec(8, world=NOISY)))
    env.reset(seed=0)
    logs = [infos for *_, infos in map(env.step, actions_for(8)) if infos]
    assert len(logs) > 4
    for infos in logs:
        np.testing.assert_allclose(infos["episode"]["r"], infos["episode_return"], atol=1e-4)
        assert infos["episode"]["l"].tolist() == infos["episode_length"].tolist()


def test_final_info_has_the_episode_that_cleanrl_logs(make_vec):
    ours = make_vec(4, autoreset_mode="same_step", world=NOISY)
    sync = {"vector_kwargs": {"autoreset_mode": AutoresetMode.SAME_STEP}, "world": NOISY}
    theirs = make_vec(4, "sync", wrappers=[gymnasium.wrappers.RecordEpisodeStatistics], **sync)
    logs = []
    for env in (ours, theirs):
        env.reset(seed=[1, 2, 3, 4])
        finals = [infos["final_info"] for *_, infos in map(env.step, actions_for(4)) if infos]
        logs.append([np.concatenate([final["episode"][key][final["_episode"]] for final in finals]) for key in "rl"])
    assert len(logs[0][0]) >= 8
    np.testing.assert_allclose(*logs, atol=1e-4)


@pytest.mark.parametrize(
    "actions", [[0], [[0, 0]], [0, 9], [-1, 0], [256, 0], [0.0, 1.0], [np.nan, 0], [True, False], ["1", "2"], None]
)
def test_a_malformed_step_changes_nothing(make_vec, actions):
    env = make_vec(2)
    env.reset(seed=0)
    before = env.snapshot()
    with pytest.raises(ValueError, match="actions"):
        env.step(actions)
    assert env.snapshot() == before


def test_calls_out_of_order(make_vec):
    env = make_vec(2, autoreset_mode="disabled", max_episode_steps=1)
    with pytest.raises(salticid.CallOrderError, match="before reset"):
        env.step([0, 0])
    env.reset()
    with pytest.raises(salticid.CallOrderError, match="no step under way"):
        env.recv()
    env.send([0, 0])
    with pytest.raises(salticid.CallOrderError, match="under way"):
        env.send([0, 0])
    assert env.recv()[3].all()
    with pytest.raises(salticid.CallOrderError, match="slot 0 has finished"):
        env.step([0, 0])
    env.close()
    with pytest.raises(salticid.CallOrderError, match="closed"):
        env.reset()


def test_config_mistakes_carry_the_hosts_message(make_vec):
    with pytest.raises(ValueError, match=r'world.nosie: unknown key; did you mean "noise"\?'):
        make_vec(2, world={"nosie": "low"})
    with pytest.raises(TypeError, match="unexpected keyword argument 'noise'"):
        make_vec(2, noise="low")


def test_a_snapshot_resumes_elsewhere_with_its_pending_resets(make_vec):
    env = make_vec(200, world=NOISY, threads=1)
    env.reset(seed=3)
    *_, last = map(env.step, actions_for(200, 40))
    assert last[3].any()
    twins = [make_vec(snapshot=env.snapshot(), threads=2), pickle.loads(pickle.dumps(env))]
    assert all(same(twin.observations, last[0]) for twin in twins)
    for actions in actions_for(200, 50):
        step = env.step(actions)
        assert all(same(twin.step(actions), step) for twin in twins)
    twins[1].close()
    with pytest.raises(ValueError, match="damaged"):
        make_vec(snapshot=env.snapshot()[:-1])


def test_any_slot_of_a_mixed_batch_renders_without_changing_results(make_vec, tmp_path):
    (tmp_path / "map.txt").write_text("SDIE....\n" + "........\n" * 3)
    worlds = [{}, {"map": tmp_path / "map.txt", "noise": "high"}]
    watched, left = make_vec(3, world=worlds, render_mode="rgb_array"), make_vec(3, world=worlds)
    assert same(watched.reset(seed=0), left.reset(seed=0))
    for actions in actions_for(3, 10):
        assert [frame.shape for frame in watched.render()] == [(384, 384, 3), (128, 256, 3), (384, 384, 3)]
        assert same(watched.step(actions), left.step(actions))
    assert left.render_slot(1).startswith("tick 10")
    assert left.render() is None


def test_dict_observations_are_the_interfaces(make_vec):
    flat, split = make_vec(2), make_vec(2, observation_mode="dict", observe=["sleep_v1", "hunger"])
    rows, parts = flat.reset(seed=0)[0], split.reset(seed=0)[0]
    assert list(parts) == ["sleep_v1", "hunger"]
    assert same(parts["sleep_v1"], rows[:, [flat.signal_names.index(n) for n in ("fatigue", "on_shelter", "night")]])


def test_extensions_arrive_as_arrays_signals_and_events(make_vec):
    initial = [{"identity": "lizard", "mode": "strike", "value": 0.5}]
    world = {"extensions": {"aversion": {"initial": initial, "events": 100}}}
    env = make_vec(256, threads=2, world=world, observe=["control", "hunger"], observation_mode="dict")
    env.reset(seed=1)
    for actions in np.random.default_rng(0).integers(4, size=(30, 256)):
        observations, *_ = env.step(actions)
        assert observations in env.observation_space
        assert np.array_equal(observations["control"], env.extensions["control"])
    assert env.extensions["aversion"].shape == (256, 3)
    assert env.extensions["aversion"][:, 2].max() > 0.3
    assert len(env.take_events()["events"]) == 100
