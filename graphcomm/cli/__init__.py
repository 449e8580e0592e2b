"""The ``graphcomm`` command."""

import atexit
import gc
import pkgutil
from collections.abc import Callable, Sequence
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from graphcomm import __version__
from graphcomm.cli import commands, console, flags


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit with one of the codes in :mod:`graphcomm.cli.console`."""
    # Imports make objects by the million and no garbage. Searching them less often, and not at exit, takes a
    # sixth off a small run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    application()(arguments, prog_name="graphcomm")


def application() -> typer.Typer:
    """Every command in :mod:`graphcomm.cli.commands`."""
    app = typer.Typer(
        callback=_top,
        no_args_is_help=True,
        add_completion=False,
        # Plain help halves the start-up time, and plain tracebacks show no variables, so no password.
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for module in pkgutil.iter_modules(commands.__path__):
        command = getattr(import_module(f"{commands.__name__}.{module.name}"), module.name)
        app.command()(_supervised(command))
    return app


def _supervised(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command ``--quiet``, progress, and an exit code for each way of failing."""

    @wraps(command)
    def run(*, quiet: bool, **arguments: Any) -> None:
        with console.exit_codes(as_json=arguments.get("as_json", False)), console.progress(quiet=quiet):
            command(**arguments)

    return flags.group("quiet", flags.quiet)(run)


def _print_version(wanted: bool) -> None:
    if wanted:
        console.say(f"graphcomm {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Find communities in networks with several relations, from files or Neo4j."""
