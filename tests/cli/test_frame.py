import json
import logging
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import graphcomm as gcm
from graphcomm.cli import application, console, flags


def graphcomm(*arguments, python=(), **options):
    command = [sys.executable, *python, "-m", "graphcomm", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options)


def test_help_imports_nothing_heavy():
    outcome = graphcomm("--help", python=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in outcome.stderr.splitlines()}
    assert "detect" in outcome.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "pandas", "pydantic", "neo4j", "rich"}


def test_version():
    assert graphcomm("--version").stdout == f"graphcomm {gcm.__version__}\n"


def test_a_pipe_in_and_a_terminal_that_lacks_the_characters():
    table = "source,target,view\na,b,社区\n"
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    outcome = graphcomm(
        "detect", "/dev/stdin", "--method", "leiden", input=table, encoding="utf-8", env=environment
    )
    assert "\\u793e\\u533a" in outcome.stdout


@pytest.mark.parametrize(
    ("error", "status", "code"),
    [
        (gcm.ServerError("down"), "failed", 1),
        (MemoryError(), "failed", 1),
        (gcm.InputError("bad"), "invalid", 2),
        (gcm.RefusedError("no"), "refused", 3),
        (gcm.BusyError("later"), "busy", 4),
        (KeyboardInterrupt(), "stopped", 130),
    ],
)
def test_exit_codes(capsys, error, status, code):
    with pytest.raises(typer.Exit) as stopped, console.exit_codes(as_json=True):
        raise error
    printed = capsys.readouterr()
    assert (stopped.value.exit_code, json.loads(printed.out)["status"]) == (code, status)
    assert len(printed.err.splitlines()) == 1


def test_sigterm_unwinds_the_run():
    before = signal.getsignal(signal.SIGTERM)
    with pytest.raises(typer.Exit) as stopped, console.exit_codes(as_json=False):
        signal.raise_signal(signal.SIGTERM)
    assert (stopped.value.exit_code, signal.getsignal(signal.SIGTERM)) == (143, before)


def test_progress_on_a_terminal_stays_out_of_a_pipe(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with console.progress(quiet=False):
        logging.getLogger("graphcomm.step").info("Reading [red]x")
        logging.getLogger("graphcomm.step").warning("Mind [this]")
        console.say("the result")
    printed = capsys.readouterr()
    assert printed.out == "the result\n"
    assert "Reading [red]x" in printed.err
    assert "Warning: Mind [this]" in printed.err


def test_tables_show_text_as_it_is(capsys):
    console.print_table(["[b]name", "size"], [["[/red]:smile:\x1b", 1234]])
    assert "[/red]:smile:\\x1b   1,234" in capsys.readouterr().out


def test_flags_become_keywords():
    assert flags.detect_options() == flags.read_options() == {}
    assert flags.detect_options(n_communities=["a=b=2"], cannot_link=['"Doe, J",007']) == {
        "n_communities": {"a=b": 2},
        "cannot_link": [("Doe, J", "007")],
    }
    spans = [flags.read_options(years=text)["years"] for text in ("2005", "2000-2009", "2000-", "-2009")]
    assert [(span[0], span[-1]) for span in spans] == [(2005, 2005), (2000, 2009), (2000, 9999), (1, 2009)]


def test_the_reference_lists_every_command_and_flag():
    reference = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    commands = typer.main.get_command(application()).commands
    offered = {name for c in commands.values() for p in c.params for name in (*p.opts, *p.secondary_opts)}
    documented = set(re.findall(r"`(--[a-z-]+)", reference)) - {"--help"}
    assert {name for name in offered if name.startswith("--")} == documented
    assert set(commands) == set(re.findall(r"^## ([a-z]+)$", reference, re.MULTILINE))
