"""The tables of times. Each section yields a title, a header and rows."""

import math
from argparse import Namespace
from collections.abc import Iterator
from functools import cache

from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import PEER_MODULES, REAL_SETS, SHAPES, SMALL, Case, Measure, show_size

Table = tuple[str, list[str], list[list[str]]]


def cell(measure: Measure) -> str:
    return measure.failure or f"{show_seconds(measure.seconds)}, {measure.peak_bytes / 2**20:,.0f} MiB"


def show_seconds(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1000:.3g} ms"


def reference_size(options: Namespace) -> int:
    """Of the chosen sizes, the nearest to the million edges at which the targets are set."""
    return min(options.sizes, key=lambda size: abs(math.log(size / 1e6)))


def _detectors(options: Namespace) -> list[str]:
    return [*options.methods, *(peer for peer in options.peers if peer in PEER_MODULES)]


def detection(bench: Bench, options: Namespace) -> Iterator[Table]:
    """Methods and peers, with neither side's graph building timed."""
    rows = []
    for method in _detectors(options):
        row = [method]
        for size in options.sizes:
            measure = bench[Case.of(method, size)]
            row += [cell(measure), "" if measure.failure else f"{measure.modularity:.4f}"]
        rows.append(row)
    header = [name for size in options.sizes for name in (f"{show_size(size)} edges", "modularity")]
    yield "Detection alone, on planted views", ["", *header], rows


def interfaces(bench: Bench, options: Namespace) -> Iterator[Table]:
    """From what the user holds to the result. The command also starts Python and writes a file."""
    for size in options.sizes:
        rows = [
            [method, *(cell(bench[Case(method, size, interface)]) for interface in options.interfaces)]
            for method in options.methods
        ]
        yield f"Through each interface, {show_size(size)} edges", ["", *options.interfaces], rows


def real(bench: Bench, options: Namespace) -> Iterator[Table]:
    if not options.data.is_dir():
        yield f"Real graphs: not run, since there is no folder {options.data}", [], []
        return
    methods = _detectors(options)
    rows = [[method, *(cell(bench[Case.of(method, data=name)]) for name in REAL_SETS)] for method in methods]
    yield "Detection alone, on real graphs", ["", *REAL_SETS], rows


def shapes(bench: Bench, options: Namespace) -> Iterator[Table]:
    size = reference_size(options)
    rows = [
        [method, *(cell(bench[Case.of(method, size, shape)]) for shape in ("planted", *SHAPES))]
        for method in options.methods
    ]
    yield f"Awkward shapes, {show_size(size)} edges", ["", "4 plain views", *SHAPES], rows


def startup(bench: Bench, options: Namespace) -> Iterator[Table]:
    yield "Start-up", ["", "whole command"], [[name, cell(run)] for name, run in start_ups(bench).items()]


@cache
def start_ups(bench: Bench) -> dict[str, Measure]:
    small_file = Case("comlsc", SMALL, "cli")
    return {
        "`--help`": bench.command(["--help"]),
        "a small file": bench[small_file],
        "first-ever compile": bench.first_ever(bench.detect_arguments(small_file)),
    }
