import json

import duckdb
import minari
import numpy as np
import pandas as pd
import polars as pl
import pytest
from conftest import cli
from salticid.datasets import read_episodes, to_minari
from scipy import stats


def test_pandas_polars_and_duckdb_read_a_bundle_and_scipy_agrees_with_it(tmp_path):
    plan = {"seeds": ["0..4998", 2**32 - 1], "grid": {"perception.perceptual_delay_ticks": [0, 2]}}
    (tmp_path / "plan.json").write_text(json.dumps(plan))
    summary = cli("sweep", tmp_path / "plan.json", "--out", tmp_path / "out", "--csv")
    parts = tmp_path / "out" / "episodes"
    frame = pd.read_parquet(parts)
    assert (len(frame), frame.seed.max()) == (10_000, 2**32 - 1)
    assert pl.read_parquet(parts)["ticks"].sum() == summary["steps"]
    assert duckdb.sql(f"select sum(ticks) from '{parts}/*.parquet'").fetchall() == [(summary["steps"],)]
    assert pd.read_csv(tmp_path / "out" / "episodes.csv").ticks.tolist() == frame.ticks.tolist()

    returns = frame.pivot(index="seed", columns="perceptual_delay_ticks", values="return")
    effect = summary["conditions"][1]["effects"]["return"]
    paired = stats.ttest_rel(returns[2], returns[0])
    assert [effect["low"], effect["high"]] == pytest.approx(paired.confidence_interval(), rel=1e-8)
    assert effect["cohens_dz"] == pytest.approx(paired.statistic / 5000**0.5)
    assert effect["cohens_d"] == pytest.approx(stats.ttest_ind(returns[2], returns[0]).statistic * (2 / 5000) ** 0.5)


@pytest.mark.parametrize("setting", ["noise=low", "extensions.control=true"])
def test_a_recording_exports_to_minari_and_plays_back(setting, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path / "minari"))
    summary = cli("record", "--seeds", "0..299", "--episodes", 2, "--set", setting, "--out", tmp_path / "out")
    to_minari(tmp_path / "out", "spider/forager-v0")
    dataset = minari.load_dataset("spider/forager-v0")
    assert (dataset.total_episodes, dataset.total_steps) == (600, summary["steps"])

    episode, [metadata] = dataset[541], dataset.storage.get_episode_metadata([541])
    assert (metadata["seed"], metadata["options"]) == (270, {"episode": 1})
    with dataset.recover_environment() as env:
        first, _ = env.reset(seed=metadata["seed"], options=metadata["options"])
        observations, rewards, terminated, truncated, _ = zip(*map(env.step, episode.actions), strict=True)
    assert np.array_equal(episode.observations, [first, *observations])
    assert [*map(tuple, (episode.rewards, episode.terminations, episode.truncations))] == [
        rewards,
        terminated,
        truncated,
    ]


def test_an_episode_longer_than_a_row_group_is_read_whole(tmp_path):
    settings = ["max_ticks=70000", "thresholds.rest_hunger=1", "reward.base_hunger_cost=0"]
    cli("record", "--seeds", "0..1", "--policy", "stay", "--out", tmp_path, *(f"--set={each}" for each in settings))
    assert [len(episode.observations) for episode in read_episodes(tmp_path)] == [70_001, 70_001]


def test_a_damaged_recording_is_refused_and_can_be_mended(tmp_path):
    record = ("record", "--seeds", "0..9", "--out", tmp_path)
    cli(*record)
    [part] = (tmp_path / "transitions").iterdir()
    whole = part.read_bytes()
    part.write_bytes(whole[:-1])
    with pytest.raises(ValueError, match=part.name):
        read_episodes(tmp_path)
    cli(*record)
    assert part.read_bytes() == whole
