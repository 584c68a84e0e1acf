import numpy as np
import pytest


@pytest.mark.parametrize(
    ("size", "options"),
    [
        (12_288, {}),
        (32_768, {"threads": 2, "reward_components": True, "autoreset_mode": "same_step"}),
        (26_001, {"shared_memory": False, "world": {"extensions": {"aversion": {}}}}),
        (1_000_000, {"observe": ["hunger", "night"]}),
    ],
)
def test_a_large_batch_ends_with_the_rows_of_a_small_one(make_vec, size, options):
    large, small = (make_vec(slots, max_episode_steps=1, **options) for slots in (size, 2))
    assert np.array_equal(large.reset(seed=range(size))[0][-2:], small.reset(seed=[size - 2, size - 1])[0])
    (*ours, our_infos), (*theirs, their_infos) = large.step(np.ones(size, int)), small.step([1, 1])
    assert all(np.array_equal(many[-2:], two) for many, two in zip(ours, theirs, strict=True))
    returns = [infos.get("final_info", infos)["episode_return"][-2:].tolist() for infos in (our_infos, their_infos)]
    assert returns[0] == returns[1]
