"""The part of a run that concerns the tree: the earlier one, and the community nodes that show tonight's."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import uuid4

import numpy as np

from graphcomm.api.communities import Communities
from graphcomm.data.digests import community_digests
from graphcomm.data.ids import NO_ID
from graphcomm.data.properties import Column
from graphcomm.data.tree import Tree
from graphcomm.errors import InputError, RefusedError, warn
from graphcomm.neo4j.night.communities import CommunityEdits
from graphcomm.neo4j.night.edits import Edit
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.night.stored import NO_NODE, Stored
from graphcomm.neo4j.night.updates import NOWHERE
from graphcomm.neo4j.nodes import Nodes, seek_nodes
from graphcomm.neo4j.pages import Pager, thread_pool
from graphcomm.neo4j.queries import condition, query, quote
from graphcomm.neo4j.read.user_queries import require_read_only
from graphcomm.neo4j.selection import Selection
from graphcomm.neo4j.write.communities import CommunityNodes
from graphcomm.neo4j.write.turn import Turn


def earlier_tree(turn: Turn, stored: Stored) -> Tree | None:
    """The tree of the last complete run that kept one, lined up with tonight's nodes."""
    if not (turn.options.keeps_tree and turn.last.trees):
        return None
    try:
        entry = turn.journal.load(turn.last.trees[-1])
    except RefusedError as error:
        warn(f"Only the main level keeps its ids: {error}")
        return None
    assert entry.tree is not None
    main, n_nodes = entry.edits[0], stored.n_selected
    # Under another key, the internal ids are the best that is left.
    same_key = (main.label, main.key) == (turn.options.label, turn.options.key)
    before, now = (held.keys if same_key else held.ids.tolist() for held in (main, stored))
    index = {now[node]: node for node in np.flatnonzero(~stored.missing).tolist()}
    positions = np.array([index.get(key, -1) for key in before[: entry.tree.levels.shape[1]]], np.int64)
    return entry.tree.moved(positions, n_nodes)


def with_own_tree(result: Communities) -> Communities:
    """The result with its tree, a counter that is past it, and changes that cover all its levels."""
    result, changes = result.with_tree(), result.changes
    assert changes is not None
    # After runs that kept no tree, an unchanged graph does not vouch for the earlier tree's digests.
    tree = (
        replace(result.tree, digests=community_digests(result.graph, result.tree))
        if result.graph
        else result.tree
    )
    trees = changes.trees and (changes.trees[0], tree)
    return replace(result, known_tree=tree, changes=replace(changes, trees=trees))


def is_same(earlier: Tree | None, tree: Tree) -> bool:
    parts = ("levels", "main", "sizes", "digests")
    return earlier is not None and all(np.array_equal(getattr(earlier, x), getattr(tree, x)) for x in parts)


def claim_communities(turn: Turn, parameters: Mapping[str, Any]) -> Handover:
    """Check the options for community nodes, and return the last state with their label and their mark."""
    options, last = turn.options, turn.last
    if options.text:
        statement = query("read/check_text", text=condition(options.text))
        require_read_only(
            turn.connection, statement, parameters, f"`text` {options.text!r}, which may use n,"
        )
    if options.community_nodes in (None, last.community_nodes):
        return last
    quote(str(options.community_nodes))
    state = last.but(community_nodes=options.community_nodes, community_job=last.community_job or uuid4().hex)
    CommunityNodes(turn, state).refuse_foreign_label()
    return state


def plan_communities(
    turn: Turn,
    state: Handover,
    result: Communities,
    stored: Stored,
    main: Edit,
    parameters: Mapping[str, Any],
) -> tuple[CommunityEdits, list[str]]:
    """The edits, and the names of the properties that are then ours. Without the option, all end."""
    options, table, finest = turn.options, None, NOWHERE
    if options.community_nodes:
        turn.text = _read_text(turn, result.nodes, stored, parameters) if options.text else None
        table = result.describe(turn.text)
        members = np.flatnonzero((result.tree.levels[0] != NO_ID) & ~stored.missing)
        finest = Column(members, result.tree.levels[0][members])
    names = [] if table is None else list(table.columns)
    held = CommunityNodes(turn, state).read(list(dict.fromkeys(names + state.community_properties)), stored)
    for name in names:
        if (
            name not in state.community_properties
            and len(held.nodes.columns[name].nodes)
            and not options.overwrite
        ):
            raise RefusedError(
                f"the :{options.community_nodes} nodes already have {name!r}, which graphcomm did not write; "
                "rename that property, or pass overwrite=True (--overwrite) to replace the values"
            )
    return CommunityEdits.of(held, main, table, finest, options.tolerance), names


def _read_text(
    turn: Turn, nodes: Sequence[Hashable], stored: Stored, parameters: Mapping[str, Any]
) -> dict[Hashable, Any]:
    options, there = turn.options, np.flatnonzero(stored.ids[: len(nodes)] != NO_NODE)
    selection = Selection(label=options.label, key=options.key)
    known = Nodes(selection, [nodes[node] for node in there.tolist()], stored.ids[there], len(there))
    text: dict[Hashable, Any] = {}

    def take(positions: np.ndarray, columns: list[list[Any]]) -> None:
        text.update(zip(map(known.keys.__getitem__, positions.tolist()), columns[0], strict=True))

    with thread_pool() as pool:
        seek_nodes(
            Pager(turn.connection, pool), known, [condition(options.text)], take, 1, None, {**parameters}
        )
    if not any(text.values()):
        raise InputError(f"`text` {options.text!r} is null or empty on every node; check its property names")
    return text
