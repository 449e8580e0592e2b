"""Time every method through every interface, beside the peers, and print Markdown tables.

Each case runs in a process of its own with warm kernels. A cell gives the best of a few runs, and the
process's peak memory. Only ratios within one run, on an otherwise idle machine, mean anything.
"classical" is method="leiden" at resolution 1 with equal view weights, and "max_size" is max_size=10.
Peers that are not installed, and real graphs that are not in --data, are left out.
"""

import os
import platform
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Collection, Sequence
from pathlib import Path

from benchmarks.speed import sections
from benchmarks.speed.bench import CHECKOUT, Bench
from benchmarks.speed.cases import INSTALLED_PEERS, INTERFACES, METHODS, parse_size
from benchmarks.speed.targets import targets
from graphcomm import __version__

SECTIONS = {
    section.__name__: section
    for section in (
        sections.detection,
        sections.interfaces,
        sections.real,
        sections.shapes,
        sections.startup,
        targets,
    )
}


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(
        "python -m benchmarks.speed", description=__doc__, formatter_class=RawDescriptionHelpFormatter
    )

    def add_list(flag: str, choices: Collection[str], default: str | None = None) -> None:
        hint = f"any of {', '.join(choices)}; {default or 'all'} by default"
        chosen = [default] if default else list(choices)
        parser.add_argument(flag, nargs="*", choices=choices, default=chosen, metavar="NAME", help=hint)

    add_list("--sections", SECTIONS, "targets")
    add_list("--methods", METHODS)
    add_list("--peers", INSTALLED_PEERS)
    add_list("--interfaces", INTERFACES)
    add = parser.add_argument
    add("--sizes", nargs="+", type=parse_size, default=[10**4, 10**6, 10**7], help="edges (10k 1M 10M)")
    add("--huge", action="store_true", help="add 50M edges to the targets; needs 12 GiB")
    add("--neo4j", action="store_true", help="then run benchmarks.neo4j_job, which starts its own server")
    add("--repeats", type=int, default=3, help="runs of a quick case (%(default)s)")
    add("--timeout", type=float, default=300, help="seconds that a case may take (%(default)s)")
    add("--data", type=Path, default=CHECKOUT.parent / "shared" / "data", help="the folder of real graphs")
    options = parser.parse_args(arguments)
    options.sizes.sort()
    return options


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    lines = [header, ["---"] * len(header), *rows] if rows else []
    print(f"\n### {title}\n", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def main(arguments: Sequence[str] | None = None) -> int:
    """Return 1 if a case failed. A missed target is a result, not a failure."""
    options = parse(arguments)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"graphcomm {__version__}, Python {platform.python_version()}, {machine}", flush=True)
    with tempfile.TemporaryDirectory(prefix="graphcomm-speed-") as folder:
        bench = Bench(Path(folder), options.data.resolve(), options.repeats, options.timeout)
        for name in options.sections:
            for table in SECTIONS[name](bench, options):
                print_table(*table)
    failed = any(measure.failure == "failed" for measure in bench.measured.values())
    if options.neo4j:
        failed |= subprocess.run([sys.executable, "-m", "benchmarks.neo4j_job"], cwd=CHECKOUT).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
