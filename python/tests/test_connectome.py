import sys
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from conftest import cli
from pyarrow import feather, parquet

sys.path.append(str(Path(__file__).parents[2] / "bench" / "python"))
import spiking

IDS = [720575940624963789, 720575940624963787, 720575940624963788]


@pytest.mark.parametrize(("compression", "dropped"), [("brotli", []), ("zstd", [0, 1, 4, 5]), ("snappy", [2, 3, 6])])
def test_shius_tables_import_and_their_spikes_open_in_pandas(compression, dropped, tmp_path):
    pd.DataFrame({"Completed": True}, index=IDS).to_csv(tmp_path / "completeness.csv")
    names = ["Presynaptic_ID", "Postsynaptic_ID", "Presynaptic_Index", "Postsynaptic_Index"]
    names += ["Connectivity", "Excitatory", "Excitatory x Connectivity"]
    rows = [[IDS[a], IDS[b], a, b, 200, sign, 200 * sign] for a, b, sign in [(0, 1, 1), (1, 2, 1), (2, 0, -1)]]
    table = pd.DataFrame(rows, columns=names).drop(columns=[names[at] for at in dropped])
    table.to_parquet(tmp_path / "edges.parquet", compression=compression, row_group_size=2)
    sources = [tmp_path / "edges.parquet", "--neurons", tmp_path / "completeness.csv"]
    assert cli("connectome", "import", *sources, "--out", tmp_path / "graph")["synapses"] == 600

    (tmp_path / "x.yaml").write_text(f"snapshot: graph\nsteps: 300\nkicks: {{step: [0], neuron: [{IDS[0]}]}}")
    cli("connectome", "run", tmp_path / "x.yaml", "--out", tmp_path / "out")
    spikes = pd.read_parquet(tmp_path / "out" / "spikes")
    assert (spikes.step.tolist(), spikes.id.tolist()) == ([1, 62, 123], IDS)
    assert pd.read_parquet(tmp_path / "out" / "rates.parquet").rate_hz.tolist() == pytest.approx([1 / 0.03] * 3)


@pytest.mark.parametrize("compression", ["lz4", "zstd", "uncompressed"])
def test_male_cns_keeps_its_selection(compression, tmp_path):
    superclasses = pa.array(["vnc_sensory", "vnc_motor", None, "cb_tbc", "descending_neuron"]).dictionary_encode()
    tables = {
        "annotations": {"bodyId": [1, 2, 3, 4, 5], "superclass": superclasses, "somaSide": [None, "L", "L", "L", "R"]},
        "transmitters": {"body": [1, 5, 77], "consensus_nt": ["acetylcholine", "glutamate", "gaba"]},
        "weights": {"body_pre": [1, 1, 5, 3, 4, 99, 5], "body_post": [2, 5, 2, 2, 2, 2, 1]}
        | {"weight": [200, 4, 5, 9, 9, 9, 6]},
    }
    for name, columns in tables.items():
        feather.write_feather(pa.table(columns), tmp_path / name, compression=compression, chunksize=3)
    neurons = ["--neurons", tmp_path / "annotations", "--neurons", tmp_path / "transmitters"]
    result = cli("connectome", "import", tmp_path / "weights", *neurons, "--out", tmp_path / "graph")
    assert [result[key] for key in ("neurons", "edges", "synapses", "unsigned_edges")] == [3, 3, 211, 2]
    (tmp_path / "x.yaml").write_text("snapshot: graph\nsteps: 500\ndrive: [{neurons: {role: sensory}}]")
    assert cli("connectome", "run", tmp_path / "x.yaml")["runs"][0]["readout_spikes"]["mean"] > 0


def test_the_benchmark_graph_has_its_reference_spikes(tmp_path):
    imported, _ = spiking.import_edges(spiking.make_edges(), tmp_path)
    assert (imported["provenance"]["rows"]["read"], imported["synapses"]) == (15_032_400, 63_525_377)
    result, _ = spiking.run_salticid(spiking.make_kicks("sparse", 2000), 2000, tmp_path, "--spikes")
    step, neuron = (result["runs"][0]["spikes"][key] for key in ("step", "neuron"))
    assert (len(step), len(set(neuron)), sum(step), sum(neuron)) == (3163, 403, 3_365_434, 63_966_976)


@pytest.mark.parametrize("write", [parquet.write_table, feather.write_feather])
@pytest.mark.parametrize(
    ("column", "cells", "problem"),
    [
        ("post", pa.array([2, None]), "expected an unsigned 64-bit id"),
        ("post", pa.array([2, float("nan")]), "expected an unsigned 64-bit id"),
        ("post", pa.array([2, float(IDS[0])]), "lost its digits"),
        ("post", pa.array([2, 2**24 + 1.0], pa.float32()), "lost its digits"),
        ("count", pa.array([Decimal("1.00"), Decimal("2.50")]), 'expected a whole count .* got .*"2.5'),
    ],
)
def test_a_bad_row_of_parquet_or_feather_is_named(write, column, cells, problem, tmp_path):
    write(pa.table({"pre": [1, 2], "post": [2, 1], "count": [1, 1]} | {column: cells}), tmp_path / "edges")
    with pytest.raises(RuntimeError, match=f"edges, row 2: .*{problem}"):
        spiking.salticid("import", tmp_path / "edges", "--out", tmp_path / "graph")
