"""Flags that several commands share. A command takes a whole group of them as one argument::

@flags.group("options", flags.detect_options)
def enrich(job: Path, options: dict[str, Any], as_json: flags.Json = False) -> None: ...

The groups hold only the flags that were given, so defaults stay with the library and a job file's
settings can be overridden one by one.
"""

import csv
import inspect
import json
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from graphcomm.errors import InputError

# Name the argument `as_json`: errors are then printed as JSON too.
Json = Annotated[bool, Option("--json", help="Print the outcome as one JSON document.")]
Report = Annotated[Path | None, Option("--report", metavar="FILE.html", help="Write an HTML report.")]
MaxGroupSize = Annotated[int | None, Option(metavar="N", min=2, help="Leave out groups of more members.")]

Command = Callable[..., None]


def group(name: str, collect: Callable[..., Any]) -> Callable[[Command], Command]:
    """Offer the parameters of `collect` as flags, and pass what it returns as the argument `name`."""
    shared = inspect.signature(collect, eval_str=True).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            collected = collect(**{flag: arguments.pop(flag) for flag in shared})
            command(**arguments, **{name: collected})

        own = [p for p in inspect.signature(command, eval_str=True).parameters.values() if p.name != name]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in parameters}
        return run

    return decorate


def quiet(quiet: Annotated[bool, Option("--quiet", "-q", help="Show no progress.")] = False) -> bool:
    return quiet


def detect_options(
    method: Annotated[
        str | None,
        Option(metavar="NAME", help="comlsc (the default), leiden, spectral, cecwoc, fwnmf or tensor_ap."),
    ] = None,
    n_communities: Annotated[
        list[str] | None,
        Option("--n-communities", "-k", metavar="K", help="How many to find; or VIEW=K, once for each view."),
    ] = None,
    resolution: Annotated[
        str | None, Option(metavar="NUMBER", help="Higher gives smaller communities. Learned by default.")
    ] = None,
    view_weights: Annotated[
        list[str] | None,
        Option(metavar="WEIGHTS", help="auto (the default), equal, or VIEW=WEIGHT, once for each view."),
    ] = None,
    min_size: Annotated[
        int | None, Option(metavar="N", help="Members of smaller communities get the id -1.")
    ] = None,
    max_size: Annotated[
        int | None, Option(metavar="N", help="Divide the communities that are larger.")
    ] = None,
    objective: Annotated[
        str | None, Option(metavar="NAME", help="modularity (the default), or cpm for small dense groups.")
    ] = None,
    steps: Annotated[
        list[str] | None,
        Option(metavar="VIEW", help="Steps in time: true for all views, a pattern, or each view in order."),
    ] = None,
    must_link: Annotated[
        list[str] | None, Option(metavar="A,B", help="Two nodes to keep together. Repeatable.")
    ] = None,
    cannot_link: Annotated[
        list[str] | None, Option(metavar="A,B", help="Two nodes to keep apart. Repeatable.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Seed of the search; 0 by default.")] = None,
    n_jobs: Annotated[int | None, Option(metavar="N", help="Threads; all cores by default.")] = None,
    warm_start: Annotated[
        bool | None,
        Option("--warm-start/--fresh", help="Start from the earlier ids, or search afresh and keep the ids."),
    ] = None,
    option: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="An option of the method, such as borrow=false. Repeatable."),
    ] = None,
) -> dict[str, Any]:
    """The keyword arguments of `detect`. Linked nodes are named as text."""
    return given(
        method=method,
        n_communities=_whole_or_per_view("--n-communities", n_communities),
        resolution=None if resolution is None else parse_value(resolution),
        view_weights=_whole_or_per_view("--view-weights", view_weights),
        min_size=min_size,
        max_size=max_size,
        objective=objective,
        steps=_steps(steps),
        must_link=_pairs("--must-link", must_link),
        cannot_link=_pairs("--cannot-link", cannot_link),
        seed=seed,
        n_jobs=n_jobs,
        warm_start=warm_start,
    ) | {name.replace("-", "_"): value for name, value in assignments("--option", option or []).items()}


def read_options(
    source: Annotated[str | None, Option(metavar="COLUMN", help="Where an edge starts.")] = None,
    target: Annotated[str | None, Option(metavar="COLUMN", help="Where an edge ends.")] = None,
    node: Annotated[
        str | None, Option(metavar="COLUMN", help="The member, in a table of memberships.")
    ] = None,
    group: Annotated[str | None, Option(metavar="COLUMN", help="What it is a member of.")] = None,
    members: Annotated[
        str | None, Option(metavar="COLUMN", help="All of a group's members, in one cell.")
    ] = None,
    separator: Annotated[str | None, Option(metavar="TEXT", help="Between the members in a cell.")] = None,
    view: Annotated[str | None, Option(metavar="COLUMN", help="The relation; '' for none.")] = None,
    weight: Annotated[str | None, Option(metavar="COLUMN", help="The weight; '' for none.")] = None,
    time: Annotated[str | None, Option(metavar="COLUMN", help="Timestamps, to make a view per step.")] = None,
    every: Annotated[
        str | None, Option(metavar="PERIOD", help="The length of a step: 1h, 1D, 1M, 1Y, or a number.")
    ] = None,
    format: Annotated[
        str | None,
        Option(metavar="NAME", help="Such as csv, adjlist, pajek, json, wos or bibtex."),
    ] = None,
    header: Annotated[
        bool | None, Option("--header/--no-header", help="Whether the first row names the columns.")
    ] = None,
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="Between cells; or tab, or space.")] = None,
    decimal: Annotated[str | None, Option(metavar="CHAR", help="The decimal mark: . or ,")] = None,
    encoding: Annotated[str | None, Option(metavar="NAME", help="If not UTF-8: cp1252, utf-16, ...")] = None,
    sheet: Annotated[list[str] | None, Option(metavar="NAME", help="A workbook's sheet. Repeatable.")] = None,
    venue: Annotated[list[str] | None, Option(metavar="NAME", help="A venue to keep. Repeatable.")] = None,
    years: Annotated[
        str | None, Option(metavar="FROM-TO", help="Years to keep: 2005, 2000-2009, 2000- or -2009.")
    ] = None,
    max_group_size: MaxGroupSize = None,
) -> dict[str, Any]:
    """The keyword arguments of `read`."""
    return given(
        source=source,
        target=target,
        node=node,
        group=group,
        members=members,
        separator=separator,
        view=view,
        weight=weight,
        time=time,
        every=every,
        format=format,
        header=header,
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        sheet=sheet or None,
        venues=venue or None,
        years=None if years is None else _years(years),
        max_group_size=max_group_size,
    )


def _steps(texts: list[str] | None) -> bool | str | list[str] | None:
    if texts and len(texts) == 1:
        return {"true": True, "false": False}.get(texts[0].lower(), texts[0])
    return texts or None


def _years(text: str) -> range:
    found = re.fullmatch(r"(\d{4})?(-(\d{4})?)?", text.strip())
    if found and (found[1] or found[3]):
        first, last = int(found[1] or 1), int((found[3] or 9999) if found[2] else found[1])
        if first <= last:
            return range(first, last + 1)
    raise InputError(f"--years takes 2005, 2000-2009, 2000- or -2009; got {text!r}")


def given(**values: Any) -> dict[str, Any]:
    """The flags that were given."""
    return {name: value for name, value in values.items() if value is not None}


def parse_value(text: str) -> Any:
    """A number, truth value or list where `text` spells one in JSON, and otherwise the text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def assignments(flag: str, texts: list[str], *, last: bool = False) -> dict[str, Any]:
    """Read each ``NAME=VALUE``, split at the first equals sign or at the `last`."""
    values = {}
    for text in texts:
        name, sign, value = text.rpartition("=") if last else text.partition("=")
        if not sign or name in values:
            raise InputError(f"{flag} takes NAME=VALUE, with each name once; got {text!r}")
        values[name] = parse_value(value)
    return values


def _whole_or_per_view(flag: str, texts: list[str] | None) -> Any:
    if not texts:
        return None
    if len(texts) == 1 and "=" not in texts[0]:
        return parse_value(texts[0])
    return assignments(flag, texts, last=True)


def _pairs(flag: str, texts: list[str] | None) -> list[tuple[str, ...]] | None:
    pairs = [tuple(next(csv.reader([text], skipinitialspace=True), ())) for text in texts or []]
    for pair in pairs:
        if len(pair) != 2:
            raise InputError(f'{flag} takes two nodes, as a,b or "Doe, J",b; got {list(pair)}')
    return pairs or None
