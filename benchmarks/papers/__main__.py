"""Rerun the papers' experiments, print their tables and draw their figures."""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.datasets import DATA

PAPERS = ("comlsc", "fwnmf", "cecwoc", "tensor_ap")
FIGURES = Path(__file__).resolve().parents[2] / "docs" / "methods" / "figures"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PAPERS, default=PAPERS)
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of public data sets")
    parser.add_argument("--figures", type=Path, default=FIGURES, help="where to draw the figures")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    if not arguments.data.is_dir():
        parser.error(f"there is no folder {arguments.data}; name the one with the data sets with --data")
    arguments.figures.mkdir(parents=True, exist_ok=True)
    for paper in arguments.only:
        for experiment in import_module(f"benchmarks.papers.{paper}").EXPERIMENTS:
            figure = experiment(arguments.data, range(arguments.seeds))
            print(f"\n{figure.title}\n{figure.table().round(3).to_string()}", flush=True)
            figure.draw(arguments.figures / f"{paper}-{experiment.__name__}.png".replace("_", "-"))


if __name__ == "__main__":
    main()
