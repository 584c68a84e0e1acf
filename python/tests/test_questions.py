"""Interventions, attribution and designs from Python, and the indices against SciPy's."""

import numpy as np
import pandas as pd
import pytest
import salticid
from scipy import stats


def test_sobol_indices_are_scipys_on_the_same_rows(tmp_path):
    ranges = {"reward.base_hunger_cost": [0.002, 0.02], "vision_range": [1, 8], "gust_depth": [0, 1]}
    result = salticid.sweep({"seeds": "0..9", "sample": {"points": 64, "ranges": ranges}}, out=tmp_path)
    means = pd.read_parquet(tmp_path / "episodes").groupby("point").mean(numeric_only=True)
    keys = means[[key.replace(".", "_") for key in ranges]].to_numpy().reshape(64, 5, 3)
    for key in range(3):
        np.testing.assert_array_equal(keys[:, key + 1], np.where(np.arange(3) == key, keys[:, 4], keys[:, 0]))
    rows = means["return"].to_numpy().reshape(64, 5).T
    theirs = stats.sobol_indices(func={"f_A": rows[:1], "f_B": rows[4:], "f_AB": rows[1:4, None]}, n=64)
    for order, expected in {"first": theirs.first_order, "total": theirs.total_order}.items():
        assert [result["sensitivity"]["return"][key][order]["mean"] for key in ranges] == pytest.approx(expected)


def test_a_callable_is_attributed_and_its_bundle_extended(tmp_path, make_vec):
    smell = make_vec(1).signal_names.index("food_smell_strength")

    def act(observations, first):
        return np.where(observations[:, smell] > 0, 5, 4)

    plan = {"max_ticks": 3, "measures": {"turned": "recent_orients > 0"}}
    options = {"over": ["vision", "smell"], "out": tmp_path, "slots": 16}
    salticid.attribute(plan | {"seeds": "0..9"}, act, **options)
    result = salticid.attribute(plan | {"seeds": "0..19"}, act, extend=True, **options)
    assert [factor["effects"]["turned"]["mean"] for factor in result["factors"]] == [0, 1]
    assert result["episodes"] == 80 and salticid.verify(tmp_path, sample="all")["ok"]


def test_a_callable_takes_interventions_and_a_precision():
    def act(observations, first):
        return np.zeros(len(first), int)

    conditions = {"stay": {"policy": "stay"}, "forced": {"interventions": [{"force": "STAY"}]}}
    stay, forced = salticid.sweep({"conditions": conditions}, act, precision={"survival": 0.05})["conditions"]
    assert forced["mean_return"] == stay["mean_return"]
    assert 0.07 < stay["metrics"]["survival"]["high"] - stay["metrics"]["survival"]["low"] <= 0.1


def test_a_nudge_reaches_only_its_slots(make_vec):
    options = {"world": {"extensions": {"control": True}}}
    nudged, calm = make_vec(3, **options), make_vec(3, **options)
    for envs in (nudged, calm):
        envs.reset(seed=0)
    nudged.nudge(pain=np.array([0, 0.05, 0]))
    for envs in (nudged, calm):
        envs.step([4] * 3)
    assert (nudged.extensions["control"] != calm.extensions["control"]).any(1).tolist() == [False, True, False]
    with pytest.raises(ValueError, match=r"pian.*pain"):
        nudged.nudge(pian=0.1)
