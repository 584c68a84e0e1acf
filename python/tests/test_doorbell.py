"""Steps that get ahead of the pipes give what the pipes alone give."""

import time

import numpy as np
import pytest
from salticid import CallOrderError


@pytest.mark.parametrize(("size", "max_ticks"), [(5, 7), (254, 3), (300, 2)])
def test_steps_among_pauses_and_other_requests(make_vec, size, max_ticks):
    options = {"world": {"max_ticks": max_ticks}, "autoreset_mode": "same_step", "threads": 1}
    shared, piped = make_vec(size, **options), make_vec(size, shared_memory=False, **options)
    actions = np.random.default_rng(0).integers(9, size=(1500, size))

    def play(env):
        env.reset(seed=1)
        for tick, row in enumerate(actions):
            observations, rewards, _, _, infos = env.step(row)
            lengths = infos["final_info"]["episode_length"] if infos else np.zeros(0)
            yield hash(observations.tobytes()), rewards.tobytes(), lengths.tobytes()
            if tick % 97 == 0:
                yield env.state(0)
            if tick % 211 == 0:
                time.sleep(0.001)
                with pytest.raises(CallOrderError):
                    env.recv()

    assert list(play(shared)) == list(play(piped))
