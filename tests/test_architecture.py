import ast
from pathlib import Path

import pytest

import graphcomm

PACKAGE = Path(graphcomm.__file__).parent
# Plain utilities, which say nothing about communities.
UTILITIES = ("graphcomm.engine.runtime", "graphcomm.engine.memory", "graphcomm.engine.neighbours")


def imports(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("engine", ("graphcomm.adapters", "graphcomm.methods", "graphcomm.detection", "graphcomm.cli")),
        ("methods", ("graphcomm.adapters", "graphcomm.detection", "graphcomm.cli")),
        ("adapters", ("graphcomm.engine", "graphcomm.methods", "graphcomm.detection", "graphcomm.cli")),
        ("", ("igraph", "leidenalg", "infomap", "networkit")),
    ],
)
def test_imports_flow_one_way(folder, forbidden):
    assert not {
        name for name in imports(folder) if name.startswith(forbidden) and not name.startswith(UTILITIES)
    }


@pytest.mark.parametrize("name", graphcomm.__all__)
def test_every_public_name_loads_and_is_documented(name):
    assert getattr(graphcomm, name).__doc__
