import gzip
import itertools
import json
from pathlib import Path

import numpy as np
import pytest
import salticid
from salticid import Network

ROOT = Path(__file__).parents[2]
CONDITIONING = ROOT / "examples/connectome/conditioning.yaml"


def in_slices(network, steps):
    pieces, sizes = [], itertools.cycle([1, 37, 0, 500, 64, 3, 1001])
    while network.step < steps:
        pieces.append(network.advance(min(next(sizes), steps - network.step)))
    return {name: np.concatenate([getattr(own, name) for own in pieces]).tolist() for name in ("step", "neuron")}


@pytest.mark.parametrize("path", sorted((ROOT / "test/recorded/connectome").iterdir()), ids=lambda path: path.name)
def test_uneven_slices_give_brian2s_spikes(path):
    case = json.loads(gzip.decompress(path.read_bytes()))
    for run in case["runs"][:3]:
        with Network(path, run=run["name"]) as network:
            assert in_slices(network, case["steps"]) == run["spikes"]
            np.testing.assert_allclose(network.voltages(), run["final"]["v_mv"], atol=1e-6)


def test_pulses_sent_by_hand_give_brian2s_spikes():
    recorded = json.loads((ROOT / "test/fixtures/brian2-drives.json").read_text())
    spikes, drives = [], recorded["exact"]["drive"]
    with Network.create(recorded["graph"]) as network:
        for drive in drives:
            network.set_rates(drive["neurons"], 0)
        for step in range(recorded["graph"]["steps"]):
            for drive in drives:
                start, end = round(10 * drive["start_ms"]), round(10 * drive.get("end_ms", 1e6))
                if "rate_hz" in drive and step in (start, end):
                    network.set_rates(np.array(drive["neurons"]), [drive["rate_hz"] * (step == start)])
                elif "pulse_mv" in drive and step in range(start, end, round(10 * drive["period_ms"])):
                    network.kick(drive["neurons"], drive["pulse_mv"])
            spikes += zip(*network.advance(1), strict=True)
    assert spikes == list(zip(recorded["exact"]["step"], recorded["exact"]["neuron"], strict=True))


def test_it_learns_is_saved_and_is_restored(tmp_path):
    with Network(CONDITIONING, phase="A with punishment") as network, Network(CONDITIONING, phase=2) as twin:
        network.advance(730)
        network.reinforce("punishment")
        twin.restore(network.snapshot())
        np.testing.assert_array_equal(network.advance(2000), twin.advance(2000))
        learned = network.multipliers
        assert learned.min() < 0.5 and network.learns
        network.learns = False
        network.reset()
        network.advance(1000)
        np.testing.assert_array_equal(network.multipliers, learned)
        network.save_learning(tmp_path / "a.learned")
    (tmp_path / "x.yaml").write_text(CONDITIONING.read_text().replace("learning:", "learning:\n  load: a.learned"))
    with Network(tmp_path / "x.yaml") as network:
        np.testing.assert_array_equal(network.multipliers, learned)


def test_long_ids_choose_neurons_and_mistakes_are_refused():
    with Network({"snapshot": ROOT / "test/samples/graph-v1.connectome"}) as network:
        assert network.select(network.ids[1:]).tolist() == [1, 2]
        assert network.labels("type", network.select(role="motor")) == ["motor"]
        with pytest.raises(ValueError, match=r"neurons\[0\]: expected an index below 3"):
            network.set_rates(np.array([3], np.int32), 10)
        with pytest.raises(ValueError, match=r"hertz\[1\]: expected a number from 0 to 10000, got NaN"):
            network.set_rates([0, 1], [1, np.nan])
        with pytest.raises(ValueError, match="got a mask"):
            network.kick(np.ones(3, bool))
        assert network.advance(np.int64(5)).step.size == 0
    with pytest.raises(salticid.CallOrderError):
        network.advance(1)


def test_experiments_and_assays_run(tmp_path):
    result = salticid.run_experiment(ROOT / "examples/connectome/tiny.yaml", out=tmp_path)
    assert [run["lesion_effect"] for run in result["runs"]] == [0, 1, 1]
    assert salticid.verify(tmp_path)["ok"]
    assert salticid.run_assay(ROOT / "examples/connectome/relay-assay.yaml")["verdicts"]["positive"] == 2
