"""One table of ratios against the targets. It measures whatever it needs that no other section has."""

import math
from argparse import Namespace
from collections.abc import Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.cases import GENERATED, SHAPES, SMALL, Case, show_size
from benchmarks.speed.sections import Table, reference_size, show_seconds, start_ups

HUGE = 50_000_000
LARGE = ("planted", "com_dblp", "cnr_2000")
# Ours, the peer, the graph, and how many times faster we are to be. "small" is planted, with 10k edges.
RACES = (
    *(("classical", "plm", data, 6) for data in LARGE),
    ("classical", "plm", "dense", None),
    ("classical", "plm", "us_politicians", None),
    *(("comlsc", "igraph", data, 1.5) for data in LARGE),
    ("leiden", "igraph", "planted", 2),
    ("comlsc", "leidenalg", "planted", 30),
    ("classical", "igraph", "football", 0.5),
    ("classical", "igraph", "small", 2),
    ("max_size", "graspologic", "com_dblp", 5),
    ("from_networkx", "to_scipy_sparse_array", "planted", 4),
)
MODULARITY_MARGIN = 0.002
# A third of what release 0.1.0 took for a million edges on 2 cores.
MOST_SECONDS = {"spectral": 14, "fwnmf": 22}
START_UP_SECONDS = (0.3, 2.5, 20)


def targets(bench: Bench, options: Namespace) -> Iterator[Table]:
    size = reference_size(options)
    rows = list(_races(bench, options, size))
    for method, limit in MOST_SECONDS.items():
        if method in options.methods:
            seconds = bench[Case(method, size)].seconds
            rows.append(_at_most(f"{method}, {show_size(size)} edges", seconds, limit * size / 1e6, " s"))
    if "comlsc" in options.methods:
        if 10 * size in options.sizes:
            rows += _scaling(bench, size)
        rows += _shapes(bench, size)
        for (name, run), limit in zip(start_ups(bench).items(), START_UP_SECONDS, strict=True):
            rows.append(_at_most(f"start-up, {name}", run.seconds, limit, " s"))
    if options.huge:
        run = bench[Case("comlsc", HUGE, "tables")]
        what = f"comlsc, {show_size(HUGE)} edges from a table ({run.failure or show_seconds(run.seconds)})"
        rows.append(_at_most(what, run.peak_bytes / 2**30, 12, " GiB"))
    yield "Against the targets", ["", "measured", "target", "met"], rows


def _races(bench: Bench, options: Namespace, size: int) -> Iterator[list[str]]:
    for method, peer, name, factor in RACES:
        data, edges = ("planted", SMALL) if name == "small" else (name, size if name in GENERATED else 0)
        is_chosen = method == "from_networkx" or (method in options.methods and peer in options.peers)
        if not is_chosen or not (edges or (options.data / data).is_dir()):
            continue
        ours, theirs = (bench[Case.of(each, edges, data)] for each in (method, peer))
        what = f"{method} against {peer}, {data}" + f", {show_size(edges)} edges" * bool(edges)
        if factor:
            times = " against ".join(run.failure or show_seconds(run.seconds) for run in (ours, theirs))
            ratio = theirs.seconds / ours.seconds
            yield _row(f"{what} ({times})", ratio, f"{ratio:.2f}× as fast", f"{factor}×", ratio >= factor)
        if peer == "plm":
            lead, least = ours.modularity - theirs.modularity, -MODULARITY_MARGIN
            yield _row(f"{what}: modularity", lead, f"{lead:+.4f}", f"{least} or better", lead >= least)


def _scaling(bench: Bench, size: int) -> Iterator[list[str]]:
    """Memory is counted above the idle process, whose fixed size would flatter the ratio."""
    small, large = bench[Case("comlsc", size)], bench[Case("comlsc", 10 * size)]
    what, used = f"comlsc, {show_size(10 * size)} edges", large.peak_bytes - large.idle_bytes
    yield _at_most(f"{what} against {show_size(size)}: time", large.seconds / small.seconds, 15, "×")
    yield _at_most(f"{what}: memory per edge, the graph included", used / (10 * size), 120, " bytes")


def _shapes(bench: Bench, size: int) -> Iterator[list[str]]:
    plain = bench[Case("comlsc", size)].seconds
    for shape in SHAPES:
        ratio = bench[Case("comlsc", size, data=shape)].seconds / plain
        yield _at_most(f"comlsc, {shape} against 4 plain views", ratio, 3, "×")
    few, many = (bench[Case("comlsc", each, data="random groups")].seconds for each in (size // 10, size))
    what = f"comlsc, random groups, {show_size(size)} memberships against {show_size(size // 10)}"
    yield _at_most(what, many / few, 15, "×")


def _at_most(what: str, value: float, limit: float, unit: str) -> list[str]:
    return _row(what, value, f"{value:.3g}{unit}", f"at most {limit:g}{unit}", value <= limit)


def _row(what: str, value: float, shown: str, target: str, met: bool) -> list[str]:
    return (
        [what, "no figure", target, ""]
        if math.isnan(value)
        else [what, shown, target, "yes" if met else "no"]
    )
