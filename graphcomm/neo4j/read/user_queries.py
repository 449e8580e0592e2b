"""Cypher that users write: the check that it only reads, and the rows of Cypher views."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, repeat
from typing import Any

import neo4j
import numpy as np

from graphcomm.data.build import split_rows
from graphcomm.errors import InputError, unknown
from graphcomm.neo4j import pages
from graphcomm.neo4j.connection import Connection, QueryError, TransactionTooLargeError, has_fallback
from graphcomm.neo4j.nodes import hashable, objects
from graphcomm.neo4j.queries import Cypher, condition, query, quote
from graphcomm.neo4j.read.rows import Links, as_weights
from graphcomm.neo4j.read.source import Source
from graphcomm.neo4j.read.values import Only, as_value, coded
from graphcomm.neo4j.selection import CypherView

_ENDS = (("source", "target"), ("node", "group"))
_BATCH_ROWS = 100_000
# What may stand only before the outermost query: CYPHER 25, CYPHER runtime=slotted.
_OPTIONS = re.compile(r"\s*(?:CYPHER(?:\s+\d+)?(?:\s+\w+\s*=\s*\w+)*\s)?", re.IGNORECASE)


def require_read_only(
    connection: Connection, text: str, parameters: Mapping[str, Any], what: str
) -> list[str]:
    """Have the server plan a query without running it, and return its columns if it only reads."""

    def explain(tx: neo4j.Transaction) -> tuple[list[str], neo4j.ResultSummary]:
        result = tx.run(f"EXPLAIN {text}", dict(parameters))
        return list(result.keys()), result.consume()

    try:
        columns, summary = connection.transact(explain, write=False)
    except QueryError as error:
        raise InputError(f"{what}: {error}") from None
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"`parameters` holds a value that cannot be sent to Neo4j: {error}") from None
    if summary.query_type != "r":
        raise InputError(f"{what} must only read, and this one can write; nothing was run")
    return columns


def check_where(connection: Connection, where: str, scope: str, parameters: Mapping[str, Any]) -> None:
    """Refuse a predicate that is faulty or writes. `scope` is a pattern of the variables that it may use."""
    text = query("read/check_where", scope=Cypher(scope), where=condition(where))
    require_read_only(connection, text, parameters, f"`where` {where!r}, which may use {scope},")


def columns_of(connection: Connection, spec: CypherView, parameters: Mapping[str, Any]) -> list[str]:
    """Check a Cypher view, and return its two ends and whichever of ``view`` and ``weight`` it has."""
    columns = require_read_only(connection, spec.cypher, parameters, "a Cypher view")
    ends = next((pair for pair in _ENDS if set(pair) <= set(columns)), ())
    split = spec.time or "view"
    if spec.time and spec.time not in columns:
        raise unknown("column of the Cypher view for `time`", spec.time, columns)
    if not ends or not set(columns) <= {*ends, split, "weight"}:
        raise InputError(
            f"a Cypher view returns the columns source and target, or node and group, and may add {split} "
            f"and weight; this one returns {', '.join(columns) or 'nothing'}, so name them with AS"
        )
    if spec.only is not None and split not in columns:
        raise InputError("`only` lists the values of the column `view` to keep, and the Cypher view has none")
    columns = [*ends, *(column for column in (split, "weight") if column in columns)]
    # As a subquery it can hold no command either, such as TERMINATE TRANSACTIONS, which counts as a read.
    require_read_only(connection, _wrapped("read/user_stream", spec, columns), parameters, "a Cypher view")
    return columns


def read_cypher(source: Source, spec: CypherView, columns: list[str]) -> list[Links]:
    """The view's rows: in one record if they fit a page, and otherwise streamed, which is slower."""
    position = dict(zip(source.nodes.keys, range(len(source.nodes.keys)), strict=True))
    parameters = source.parameters(spec) | {"page_rows": pages.PAGE_VALUES // 2}

    def convert(records: Iterator[Sequence[Any]]) -> list[Links]:
        found: list[Links] = []
        groups: dict[Any, int] = {}
        while batch := list(islice(records, _BATCH_ROWS)):
            table = dict(zip(columns, zip(*batch, strict=True), strict=True))
            found += _as_rows(table, objects(table.pop(spec.time)) if spec.time else None, position, groups)
            source.tally(spec, sum(map(len, found)))
        return found

    found = None
    with suppress(TransactionTooLargeError), has_fallback():
        page = source.connection.read(_wrapped("read/user_rows", spec, columns), parameters)[0][0]
        if len(page) < parameters["page_rows"]:
            found = convert(iter(page))
        del page
    if found is None:
        text = _wrapped("read/user_stream", spec, columns)
        found = source.connection.transact(lambda tx: convert(iter(tx.run(text, parameters))), write=False)
    selected = [rows for rows in map(Links.selected, found) if len(rows)]
    if outside := sum(map(len, found)) - sum(map(len, selected)):
        selection = source.nodes.selection
        named_by = "[label, key]" if selection.has_label_list else repr(selection.key)
        key = f"the {named_by} of a selected {source.subject}"
        if not selected:
            raise InputError(
                f"none of a Cypher view's {outside:,} rows names its nodes by {key}, "
                f"such as {source.nodes.keys[0]!r}; return keys, of that type"
            )
        source.notes.append(f"{outside:,} rows of a Cypher view lack a value or {key}, and were left out")
    only = Only(spec.only)
    return [rows for rows in selected if only.admits(rows.value)]


def _wrapped(file: str, spec: CypherView, columns: list[str]) -> str:
    options = _OPTIONS.match(spec.cypher)[0]  # type: ignore[index]  # It matches the empty text too.
    rows = Cypher(spec.cypher.removeprefix(options).rstrip().removesuffix(";"))
    return options + query(
        file, rows=rows, where=condition(spec.where), columns=Cypher(", ".join(map(quote, columns)))
    )


def _as_rows(
    table: dict[str, Any], time: np.ndarray | None, position: dict[Any, int], groups: dict[Any, int]
) -> list[Links]:
    """A batch of rows as positions and group codes, split by view."""

    def positions(keys: Sequence[Any]) -> np.ndarray:
        return np.fromiter(map(position.get, map(hashable, keys), repeat(-1)), np.int32, len(keys))

    try:
        if grouped := "group" in table:
            second = coded(map(as_value, table["group"]), groups)
            first = np.where(second == groups.get(None), -1, positions(table["node"]))
        else:
            first, second = positions(table["source"]), positions(table["target"])
        views: dict[Any, int] = {}
        codes = coded(map(as_value, table.get("view", [None] * len(first))), views)
    except TypeError as error:
        raise InputError(f"a Cypher view must return numbers, strings or lists of them: {error}") from None
    weight = as_weights(table.get("weight", ()))
    return [
        Links(first, second, weight, grouped, value, groups, time).take(rows)
        for value, rows in zip(views, split_rows(codes, len(views)), strict=True)
    ]
