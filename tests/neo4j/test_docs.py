"""Run every example in the manual. They live here because many of them need the server."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from graphcomm.jobs.job import Job

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "cypher" / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|console|toml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=name_of)
def test_the_examples_run(page, driver, neo4j_environment, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"driver": driver}
    for kind, text in BLOCK.findall(page.read_text()):
        if kind == "python":
            exec(compile(text, str(page), "exec"), names)
        elif kind == "toml":
            Job.parse(tomllib.loads(text))
            if saved_as := re.match(r"# (\S+\.toml)", text):
                Path(saved_as[1]).write_text(text)
        else:
            for command in re.findall(r"^\$ graphcomm (.*)", text.replace("\\\n", ""), re.MULTILINE):
                arguments = [sys.executable, "-m", "graphcomm", *shlex.split(command, comments=True)]
                done = subprocess.run(arguments, capture_output=True, text=True)
                assert done.returncode == 0, f"{command}: {done.stderr}"
