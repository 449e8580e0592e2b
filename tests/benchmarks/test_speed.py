from argparse import Namespace

import pytest

from benchmarks.speed.__main__ import main
from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import SHAPES, Case, Measure
from benchmarks.speed.inputs import graph_of
from benchmarks.speed.targets import targets


def test_the_command_prints_a_table(capsys):
    assert main(["--sections", "detection", "--sizes", "10k", "--methods", "classical", "--peers"]) == 0
    name, figures, modularity = capsys.readouterr().out.splitlines()[-1].strip("| ").split(" | ")
    assert name == "classical"
    assert figures.endswith(" MiB")
    assert 0.4 < float(modularity) < 0.7


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_has_as_many_edges_as_the_plain_case(shape):
    plain, shaped = (graph_of(Case("comlsc", 20_000, data=data), None) for data in ("planted", shape))
    assert shaped.n_edges == pytest.approx(plain.n_edges, rel=0.1)


def test_a_target_is_met_only_by_a_measured_ratio(tmp_path):
    bench = Bench(None, None, 1, 300)
    bench.measured = {
        Case.of("classical", 10**6): Measure(1.0, modularity=0.5),
        Case.of("plm", 10**6): Measure(6.5, modularity=0.503),
        Case.of("classical", 10**6, "dense"): Measure(failure="failed"),
        Case.of("plm", 10**6, "dense"): Measure(2.0, modularity=0.2),
        Case.of("from_networkx", 10**6): Measure(1.0),
        Case.of("to_scipy_sparse_array", 10**6): Measure(3.0),
    }
    options = Namespace(sizes=[10**6], methods=["classical"], peers=["plm"], huge=False, data=tmp_path)
    ((_, _, rows),) = targets(bench, options)
    assert [(row[1], row[3]) for row in rows] == [
        ("6.50× as fast", "yes"),
        ("-0.0030", "no"),
        ("no figure", ""),
        ("3.00× as fast", "no"),
    ]
