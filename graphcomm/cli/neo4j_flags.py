"""The flags of every command that talks to Neo4j. None takes the password, which `ps` would show."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from graphcomm.neo4j.connection import Connection


def _flag(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Neo4j", show_default=False)


Labels = Annotated[
    list[str] | None, typer.Option("--label", metavar="LABEL", help="The job's nodes. Repeatable.")
]


def one_or_list(labels: list[str] | None) -> str | list[str] | None:
    """Repeated ``--label`` flags as a job's ``label``."""
    return (labels if labels[1:] else labels[0]) if labels else None


def server_options(
    uri: Annotated[str | None, _flag("Default: NEO4J_URI, else bolt://localhost:7687.")] = None,
    username: Annotated[str | None, _flag("Default: NEO4J_USERNAME, else neo4j.")] = None,
    password_file: Annotated[
        Path | None,
        _flag("A file that holds the password. Default: NEO4J_PASSWORD_FILE, else NEO4J_PASSWORD."),
    ] = None,
    database: Annotated[str | None, _flag("Default: NEO4J_DATABASE, else the user's home database.")] = None,
) -> dict[str, Any]:
    """For ``@flags.group("server", server_options)``; pass the outcome to `connect`."""
    return {"uri": uri, "username": username, "password_file": password_file, "database": database}


@contextmanager
def connect(server: dict[str, Any]) -> Iterator["Connection"]:
    """The database that the flags, or else the NEO4J_* variables, name."""
    from graphcomm.neo4j.connection import Connection, database_name, open_driver

    with open_driver(server["uri"], server["username"], server["password_file"]) as driver:
        yield Connection(driver, database_name(server["database"]))
