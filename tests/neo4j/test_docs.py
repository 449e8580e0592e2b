"""Run every example in the manual. They live here because many of them need the server."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from typer.testing import CliRunner

from graphcomm.cli import application
from graphcomm.neo4j.jobs.job import Job

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "cypher" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=name_of)
def test_the_examples_run(page, blank_driver, neo4j_environment, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page, blank_driver)


def test_the_graphrag_guide_on_a_real_index(blank_driver, shared_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shared_data / "graphrag_carol" / "relationships.parquet", tmp_path)
    names = run_examples(ROOT / "docs" / "guides" / "graphrag.md", blank_driver, skip=1)
    assert 0 < len(names["second_day"]) < len(names["first_day"]) / 4
    assert names["refresh"]() == set()


def run_examples(page, driver, skip=0):
    names = {"driver": driver}
    for kind, text in BLOCK.findall(page.read_text())[skip:]:
        if kind == "python":
            exec(compile(text, str(page), "exec"), names)
        elif kind == "toml":
            Job.parse(tomllib.loads(text))
            if saved_as := re.match(r"# (\S+\.toml)", text):
                Path(saved_as[1]).write_text(text)
        else:
            for command in re.findall(r"^\$ graphcomm (.*)", text.replace("\\\n", ""), re.MULTILINE):
                arguments = shlex.split(command, comments=True)
                done = CliRunner().invoke(application(), arguments, catch_exceptions=False)
                assert done.exit_code == 0, f"{command}: {done.stderr}"
    return names
