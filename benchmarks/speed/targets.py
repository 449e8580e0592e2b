"""One table of ratios against the targets. It measures whatever it needs that no other section has."""

import math
from argparse import Namespace
from collections.abc import Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import SHAPES, Case, show_size
from benchmarks.speed.sections import Table, reference_size, show_seconds, start_ups

HUGE = 50_000_000
# Our method and interface, the peer, and how many times faster we are to be.
RACES = (
    ("classical", "graph", "plm", 2),
    ("leiden", "graph", "igraph", 2),
    ("comlsc", "graph", "leidenalg", 10),
    ("comlsc", "networkx", "networkx", 5),
)
START_UP_SECONDS = (0.3, 2.5, 20)


def targets(bench: Bench, options: Namespace) -> Iterator[Table]:
    size = reference_size(options)
    sizes = [each for each in options.sizes if each >= size]
    rows = [row for each in sizes for row in _races(bench, options, each)]
    if "comlsc" in options.methods:
        if 10 * size in sizes:
            rows += _scaling(bench, size)
        plain = bench[Case("comlsc", size)].seconds
        for shape in SHAPES:
            ratio = bench[Case("comlsc", size, data=shape)].seconds / plain
            rows.append(_at_most(f"comlsc, {shape} against 4 plain views", ratio, 3, "×"))
        for (name, run), limit in zip(start_ups(bench).items(), START_UP_SECONDS, strict=True):
            rows.append(_at_most(f"start-up, {name}", run.seconds, limit, " s"))
    if options.huge:
        run = bench[Case("comlsc", HUGE, "tables")]
        what = f"comlsc, {show_size(HUGE)} edges from a table ({run.failure or show_seconds(run.seconds)})"
        rows.append(_at_most(what, run.peak_bytes / 2**30, 12, " GiB"))
    yield "Against the targets", ["", "measured", "target", "met"], rows


def _races(bench: Bench, options: Namespace, size: int) -> Iterator[list[str]]:
    for method, interface, peer, factor in RACES:
        if method not in options.methods or peer not in options.peers:
            continue
        theirs = bench[Case.of(peer, size)]
        if theirs.failure == "not run":
            continue
        ours = bench[Case(method, size, interface)]
        via = " from NetworkX" if interface == "networkx" else ""
        what = f"{method}{via} against {peer}, {show_size(size)} edges"
        times = " against ".join(run.failure or show_seconds(run.seconds) for run in (ours, theirs))
        ratio = theirs.seconds / ours.seconds
        yield _row(f"{what} ({times})", ratio, f"{ratio:.1f}× faster", f"{factor}×", ratio >= factor)
        if method == "classical":
            lead = ours.modularity - theirs.modularity
            yield _row(f"{what}: modularity", lead, f"{lead:+.4f}", "-0.001 or better", lead >= -0.001)


def _scaling(bench: Bench, size: int) -> Iterator[list[str]]:
    """Memory is counted above the idle process, whose fixed size would flatter the ratio."""
    small, large = bench[Case("comlsc", size)], bench[Case("comlsc", 10 * size)]
    less, more = (run.peak_bytes - run.idle_bytes for run in (small, large))
    what = f"comlsc, {show_size(10 * size)} edges"
    yield _at_most(f"{what} against {show_size(size)}: time", large.seconds / small.seconds, 15, "×")
    yield _at_most(f"{what} against {show_size(size)}: memory", more / max(less, 1), 11, "×")
    yield _at_most(f"{what}: memory per edge, the graph included", more / (10 * size), 200, " bytes")


def _at_most(what: str, value: float, limit: float, unit: str) -> list[str]:
    return _row(what, value, f"{value:.3g}{unit}", f"at most {limit:g}{unit}", value <= limit)


def _row(what: str, value: float, shown: str, target: str, met: bool) -> list[str]:
    return (
        [what, "no figure", target, ""]
        if math.isnan(value)
        else [what, shown, target, "yes" if met else "no"]
    )
