"""Sweeps and scenarios under a Python callable."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import salticid
from conftest import cli
from salticid import transport
from salticid.datasets import read_episodes

#: The columns of food_smell_dx and night.
SMELL, NIGHT = 38, 31

MODULE = """export const params = { slip: 0 };
export default ({ params, random }) => {
  let ticks = 0;
  return (signals) => {
    const slips = random() < params.slip;
    ticks++;
    return slips ? 4 : signals.night ? ticks % 4 : signals.food_smell_dx > 0 ? 3 : ticks % 3;
  };
};"""


class Rule:
    """The same as MODULE."""

    ticks = 0

    def __call__(self, observations, first, params={"slip": 0}, random=1.0):  # noqa: B006
        ticks = self.ticks = np.where(first, 0, self.ticks) + 1
        by_day = np.where(observations[:, SMELL] > 0, 3, ticks % 3)
        return np.where(random < params["slip"], 4, np.where(observations[:, NIGHT] > 0, ticks % 4, by_day))


def returns_in(folder):
    return pq.read_table(Path(folder) / "episodes")["return"].to_pylist()


def metrics_of(result):
    return [condition["metrics"] for condition in result["conditions"]]


@pytest.fixture
def module(tmp_path):
    (tmp_path / "rule.js").write_text(MODULE)
    return tmp_path / "rule.js"


def test_a_callable_a_module_and_a_loop_by_hand_agree(tmp_path, module):
    plan = {"seeds": "0..29", "grid": {"params.slip": [0, 0.3]}, "conditions": {"a": None, "b": {"lesion": "smell"}}}
    salticid.sweep(plan, module, out=tmp_path / "module")
    expected = returns_in(tmp_path / "module")
    assert len({tuple(expected[at : at + 30]) for at in range(0, 120, 30)}) == 4
    for slots in (1, 7, None):
        salticid.sweep(plan, Rule(), slots=slots, out=tmp_path / f"slots-{slots}")
        assert returns_in(tmp_path / f"slots-{slots}") == expected

    shards = [tmp_path / f"shard-{k}" for k in (1, 2)]
    for k, folder in enumerate(shards, 1):
        salticid.sweep(plan, Rule(), slots=50 * k, shard=f"{k}/2", out=folder)
    salticid.merge(shards, out=tmp_path / "merged")
    assert returns_in(tmp_path / "merged") == expected
    assert salticid.verify(tmp_path / "merged", sample="all")["ok"]
    assert "class Rule:" in next((tmp_path / "merged").glob("policy-*")).read_text()

    with salticid.SpiderEnv() as env:
        for seed in range(30):
            (observation, _), rule, rewards, ended = env.reset(seed=seed), Rule(), [], False
            while not ended:
                action = rule(observation[None], np.array([not rewards]))[0]
                observation, reward, terminated, truncated, _ = env.step(action)
                rewards.append(reward)
                ended = terminated or truncated
            assert sum(rewards) == pytest.approx(expected[seed], abs=1e-4)


def test_without_a_callable_it_is_the_command(tmp_path):
    (tmp_path / "plan.yaml").write_text("seeds: 0..99\nnoise: low")
    progress = []
    result = salticid.sweep(tmp_path / "plan.yaml", "random", on_progress=lambda *counts: progress.append(counts))
    assert result["conditions"] == cli("sweep", tmp_path / "plan.yaml", "--policy", "random")["conditions"]
    assert progress[-1] == (100, 100)


def test_named_callables_may_print_and_give_lists_or_tensors(tmp_path):
    torch = pytest.importorskip("torch")

    class Still(torch.nn.Module):
        def forward(self, observations, first, params):
            return torch.full((len(first),), params["action"])

    def listed(observations, first):
        print("thinking")
        return [4] * len(first)

    plan = {"seeds": "0..9", "grid": {"policy": ["stay", "tensor", "list"]}}
    result = salticid.record(plan, {"tensor": Still(), "list": listed}, params={"action": 4}, out=tmp_path / "data")
    assert metrics_of(result) == metrics_of(result)[:1] * 3
    assert [set(episode.actions) for episode in read_episodes(tmp_path / "data")] == [{4}] * 30


def test_scenarios_score_a_callable_as_they_do_a_module(module):
    own, other = (salticid.scenarios("core", policy, episodes=4, params={"slip": 0.2}) for policy in (Rule(), module))
    assert own["scenarios"] == other["scenarios"] != own["baselines"]["stay"]["scenarios"]


def test_it_works_without_shared_memory(monkeypatch):
    expected = salticid.sweep({"seeds": "0..19"}, Rule())["digest"]
    start = transport.ChildTransport.__init__
    monkeypatch.setattr(transport.ChildTransport, "__init__", lambda self, _, command: start(self, False, command))
    assert salticid.sweep({"seeds": "0..19"}, Rule())["digest"] == expected


def test_other_weights_are_never_mixed(tmp_path):
    def network(seed):
        weights = np.random.default_rng(seed).normal(size=(75, 9))
        return lambda observations, first: (observations @ weights).argmax(axis=1)

    plan, shards = {"seeds": "0..19"}, [tmp_path / "1", tmp_path / "2"]
    for k, folder in enumerate(shards, 1):
        salticid.sweep(plan, network(k), shard=f"{k}/2", out=folder)
    assert salticid.sweep(plan, network(1), shard="1/2", out=shards[0])["resumed_episodes"] == 10
    with pytest.raises(ValueError, match="different plan"):
        salticid.sweep(plan, network(2), shard="1/2", out=shards[0])
    with pytest.raises(ValueError, match="different plan"):
        salticid.merge(shards, out=tmp_path / "merged")


def spin(observations, first):
    while True:
        pass


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda o, first: None, "got None"),
        (lambda o, first: o, r"got shape \(8, 75\)"),
        (lambda o, first: first, "got values of type bool"),
        (lambda o, first: np.arange(8) + 2, r"got 9 in slot 7 \(at seed 7, episode 0, tick 0\)"),
        (lambda o, first: np.full(8, -256), "got -256"),
        (lambda o, first: np.full(8, np.nan), "got nan"),
        (lambda o, first: np.full(8, 0.5), "got 0.5"),
        (lambda o, first: np.random.default_rng().integers(9, size=8), "not a pure function"),
        (lambda o, first: time.sleep(100), "loop for ever"),
        (spin, "loop for ever"),
    ],
)
def test_a_faulty_policy_gets_one_message_and_writes_nothing(tmp_path, act, message):
    with pytest.raises(salticid.PolicyError, match=message):
        salticid.sweep({"seeds": "0..19"}, act, slots=8, out=tmp_path / "out", timeout=1 if "loop" in message else None)
    assert not (tmp_path / "out").exists()


def test_rows_that_affect_each_other_are_impure():
    weights = np.random.default_rng(0).normal(size=(75, 9))
    with pytest.raises(salticid.PolicyError, match="not a pure function"):
        salticid.sweep({"seeds": "0..999"}, lambda o, first: ((o - o.mean(axis=0)) @ weights).argmax(axis=1))


def test_a_loop_is_stopped_on_any_thread():
    with ThreadPoolExecutor() as pool, pytest.raises(salticid.PolicyError, match="loop for ever"):
        pool.submit(salticid.sweep, None, spin, timeout=0.2).result()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"policy": Rule(), "slots": 0}, "slots: expected"),
        ({"policy": "stay", "slots": 8}, "slots: is for a callable"),
        ({"policy": lambda o: 4}, r"expected a callable of \(observations, first\)"),
        ({"policy": spin, "params": {"a": 1}}, "would change nothing"),
        ({"policy": {"mine": spin}}, "to name .mine."),
        ({"policy": {"forager": spin}}, "no built-in policy has"),
        ({"policy": Rule(), "queue": "redis://127.0.0.1"}, "queue: cannot run"),
        ({"policy": Rule(), "plan": {"grid": {"params.slap": [1]}}}, "slip"),
    ],
)
def test_settings_apply_or_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        salticid.sweep(**options)


LONG = {"seeds": "0..39999", "max_ticks": 8}
#: Says its host's id, and waits to be ended, once a chunk is on disk and the next is under way.
STALLING = """import sys, time, salticid, test_sweeps
from salticid.transport import _open_transports
play, done = test_sweeps.Rule.__call__, []
def stall(self, observations, first, params={"slip": 0}, random=1.0):
    if any(done):
        done.clear()
        print(*(each.process.pid for each in _open_transports if not each.closed), flush=True)
        sys.stdin.readline()
    return play(self, observations, first, params, random)
test_sweeps.Rule.__call__ = stall
salticid.sweep(test_sweeps.LONG, test_sweeps.Rule(), out=sys.argv[1], on_progress=lambda count, _: done.append(count))
"""


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state != "" and not state.startswith("Z")


@pytest.fixture(scope="module")
def uninterrupted():
    return salticid.sweep(LONG, Rule())


@pytest.mark.parametrize(("victim", "how"), [("python", "SIGKILL"), ("python", "SIGINT"), ("host", "SIGKILL")])
def test_the_same_call_carries_on_after_a_kill(tmp_path, uninterrupted, victim, how):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with subprocess.Popen([sys.executable, "-c", STALLING, tmp_path / "out"], text=True, env=env, **pipes) as python:
        host = int(python.stdout.readline())
        os.kill(host if victim == "host" else python.pid, getattr(signal, how))
        _, errors = python.communicate(timeout=60)
    assert ("host was killed by signal 9" in errors) == (victim == "host")
    limit = time.monotonic() + 30
    while is_running(host):
        assert time.monotonic() < limit
    result = salticid.sweep(LONG, Rule(), slots=500, out=tmp_path / "out")
    assert 0 < result["resumed_episodes"] < result["episodes"]
    assert (result["digest"], metrics_of(result)) == (uninterrupted["digest"], metrics_of(uninterrupted))


def test_the_policys_own_exception_arrives_and_finished_work_stays(tmp_path, uninterrupted):
    rule, done = Rule(), []

    def act(observations, first):
        if any(done):
            raise KeyError("mine")
        return rule(observations, first)

    with pytest.raises(KeyError) as caught:
        salticid.sweep(LONG, act, out=tmp_path / "out", on_progress=lambda count, _: done.append(count))
    assert f"seed {done[-1]}, episode 0, tick 0" in caught.value.__notes__[0]
    done.clear()
    result = salticid.sweep(LONG, act, out=tmp_path / "out")
    assert result["resumed_episodes"] > 0
    assert metrics_of(result) == metrics_of(uninterrupted)


def test_the_recurrent_example_runs(tmp_path):
    pytest.importorskip("torch")
    example = Path(__file__).parents[2] / "examples" / "policies" / "recurrent_lesions.py"
    brief = ["--lessons=32", "--updates=3", "--seeds=20", f"--out={tmp_path / 'out'}"]
    assert "no smell" in subprocess.check_output([sys.executable, example, *brief], text=True)
    assert "no smell" in (tmp_path / "out" / "report.html").read_text()
