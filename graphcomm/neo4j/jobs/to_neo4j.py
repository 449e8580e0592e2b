"""Write a result that the user already has."""

from collections.abc import Mapping, Sequence
from typing import Any

import neo4j

from graphcomm.api.communities import Communities
from graphcomm.errors import InputError
from graphcomm.guards.validation import validated
from graphcomm.neo4j.keys import check_key
from graphcomm.neo4j.night import checks
from graphcomm.neo4j.write import Writer
from graphcomm.neo4j.write.run import Run, WriteOptions


def to_neo4j(
    result: Communities,
    driver: neo4j.Driver,
    label: str | Sequence[str],
    key: str | Mapping[str, str] = "id",
    property: str = "community",
    database: str | None = None,
    **options: Any,
) -> Run:
    """Write `result` to the nodes of `label` whose `key` is the result's node id.

    With a list of labels, the result's node ids are ``(label, key)``, as `from_neo4j` gives them.

    The ids stored by an earlier run are carried over, so read the ids as written from ``run.result``. Nodes
    of the label that are not in the result lose our properties, and nodes of the result that are not in
    the database are counted in ``run.nodes_missing``.

    `options` are those of `enrich` that concern writing, and the same checks apply: a result that would move
    or clear more than `max_change` of the labelled nodes is refused.
    """
    if not isinstance(result, Communities):
        raise InputError(f"to_neo4j writes what detect returns, not a {type(result).__name__}")
    given = {"label": label, "key": key, "property": property, "database": database}
    writer = Writer(driver, validated(WriteOptions, given | options))
    for each in writer.options.key_by_label.items():
        check_key(writer.connection, *each)
    with writer.taken():
        with writer.timed("read"):
            writer.read_stored(result.nodes, result.view_labels)
            if result.graph:
                writer.check_edges(result.graph)
            else:
                checks.check_views(result.view_weights, writer.last, writer.options.max_change)
        return writer.write(writer.under_stored_ids(result))
