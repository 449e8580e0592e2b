import json
import tempfile

from typer.testing import CliRunner

from graphcomm.cli import application


def test_the_demo_prints_its_findings_and_leaves_the_working_folder_alone(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    run = CliRunner().invoke(application(), ["demo", "--authors", "400"])
    assert run.exit_code == 0, run.output
    for part in ("leading members", "View weights", "plain Leiden", "community_confidence = "):
        assert part in run.stdout
    (report,) = tmp_path.glob("graphcomm-*/demo.html")
    assert report.resolve().as_uri() in run.stdout
    assert not list((tmp_path / "work").iterdir())


def test_the_demo_sets_noise_aside_and_beats_plain_leiden(tmp_path):
    run = CliRunner().invoke(application(), ["demo", "--json", "--report", str(tmp_path / "out.html")])
    outcome = json.loads(run.stdout)
    assert outcome["accuracy"]["graphcomm"]["ami"] > outcome["accuracy"]["plain Leiden"]["ami"] + 0.05
    for venue, weight in outcome["view_weights"].items():
        assert weight < 0.05 if venue in outcome["noise_venues"] else weight > 0.3
    assert "Map of the communities" in (tmp_path / "out.html").read_text(encoding="utf-8")
