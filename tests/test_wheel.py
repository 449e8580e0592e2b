"""The wheel holds all that the package needs, and works away from the checkout."""

import os
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, unpacked as an installer would."""
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


@pytest.mark.parametrize(
    ("source", "packed"),
    [("cypher", "graphcomm/cypher"), ("graphcomm/report/templates", "graphcomm/report/templates")],
)
def test_it_holds_the_files_that_are_not_python(site, source, packed):
    def names(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.*")}

    assert names(site / packed) == names(ROOT / source) != set()


def test_its_entry_points_load(site):
    (distribution,) = distributions(path=[str(site)])
    groups = {point.group for point in distribution.entry_points if callable(point.load())}
    assert groups == {"console_scripts", "networkx.backends", "networkx.backend_info"}


def test_it_works_away_from_the_checkout(site, tmp_path):
    script = """
import graphcomm
from graphcomm.neo4j.queries import query
from graphcomm.cli import main

print(graphcomm.__file__)
print(query("read/count_nodes", label="Author"))
main(["--help"])
"""
    environment = os.environ | {"PYTHONPATH": str(site)}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True
    )
    assert printed.startswith(str(site))
    assert "`Author`" in printed
    assert "enrich" in printed
