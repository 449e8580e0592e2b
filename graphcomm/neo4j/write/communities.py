"""Reading and writing a job's community nodes.

They have no index, so a scan finds them, and they are written by element id.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from graphcomm.errors import RefusedError
from graphcomm.neo4j.catalog import any_of
from graphcomm.neo4j.keys import key_of
from graphcomm.neo4j.night.communities import CommunityEdits, Held, links_of
from graphcomm.neo4j.night.edits import Edit
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.night.stored import Found, Stored
from graphcomm.neo4j.night.updates import NOWHERE
from graphcomm.neo4j.nodes import count_labelled, integers, objects, property_of, scan_nodes
from graphcomm.neo4j.pages import Pager, thread_pool
from graphcomm.neo4j.queries import Cypher, query, quote
from graphcomm.neo4j.selection import COMMUNITY, ELEMENT_ID, LINK
from graphcomm.neo4j.write.reading import seek
from graphcomm.neo4j.write.turn import Turn


class CommunityNodes:
    """Those of the job whose `state` names them."""

    def __init__(self, turn: Turn, state: Handover) -> None:
        self.turn, self.label = turn, state.community_nodes
        self._job = {"job": state.community_job, "label": self.label}
        self._sources = any_of(COMMUNITY, *turn.options.labels, *turn.unnamed)

    def refuse_foreign_label(self) -> None:
        if self.turn.connection.read(query("communities/foreign", label=self.label), self._job):
            raise RefusedError(
                f"the database has :{self.label} nodes that this job did not write; "
                "choose another label for community_nodes"
            )

    def read(self, names: Sequence[str], members: Found | Stored) -> Held:
        """Their properties of these `names`, and all links, given the nodes of the job's labels."""
        expressions = [query("communities/sources", labels=self._sources), *map(property_of, names)]
        keys, ids, _, (linked, *columns) = self._scan(expressions, len(members.keys))
        sources = integers([source for each in linked for source in each])
        targets = np.repeat(objects(keys), list(map(len, linked)))
        others = np.setdiff1d(sources, np.concatenate([ids, members.ids]))
        strays = seek(self.turn.connection, others, ELEMENT_ID, [])[0]
        holders = [(keys, ids), (members.keys, members.ids), (strays.keys, strays.ids)]
        parts = []
        for own_keys, own_ids in holders:
            own = np.isin(sources, own_ids)
            parts.append(links_of(own_keys, own_ids, sources[own], targets[own]))
        return Held(Found.of(keys, ids, dict(zip(names, columns, strict=True))), *parts)

    def write(self, edits: CommunityEdits) -> None:
        """A community gets its digest only once it has its members, so no summary is made of half of them."""
        if edits.rewritten:
            elements = self._create(edits.nodes)

            def by_element_id(edit: Edit) -> Edit:
                return replace(edit, key=ELEMENT_ID, keys=list(map(elements.get, edit.keys)))

            for edit in (edits.members, edits.strays, by_element_id(edits.parents)):
                self._link(edit, elements)
            self.turn.send(by_element_id(edits.nodes))
        places = {"label": self.label, "bare": query("communities/bare")}
        self._apply(query("communities/settle", **places), query("communities/unsettled", **places))

    def release(self) -> None:
        self._apply(query("communities/release"), "true")

    def _create(self, edit: Edit) -> dict[Hashable, str]:
        """Make the nodes that are missing, and return the element ids of all."""
        living = edit.updates.wanted.get("size", NOWHERE).on(edit.updates.changed.get("size", NOWHERE.nodes))
        there = set(self._scan()[0])
        new = [
            key for node in living.nodes.tolist() if type(key := edit.keys[node]) is int and key not in there
        ]
        self._send(query("communities/create", label=self.label), "ids", new)
        keys, _, elements, _ = self._scan()
        return dict(zip(keys, elements, strict=True))

    def _link(self, edit: Edit, elements: dict[Hashable, str]) -> None:
        def parameters(keys: Sequence[Hashable], nodes: np.ndarray) -> dict[str, Any]:
            values = edit.updates.wanted[LINK].at(nodes)[1].tolist()
            lists = (value if isinstance(value, list) else [value] for value in values)
            targets = [[elements[id] for id in ids if id in elements] for ids in lists]
            return self._job | {"keys": [keys[node] for node in nodes.tolist()], "targets": targets}

        if len(nodes := edit.updates.nodes):
            # A link locks its community, so batches must not share those.
            nodes = nodes[np.argsort(edit.updates.wanted[LINK].of_kind(int).at(nodes)[1], kind="stable")]
            for part in edit.by_label(nodes):
                of_label = Cypher(f":{quote(part.label)}" if part.label else "")
                places = {"of_label": of_label, "key": key_of(part.key), "labels": self._sources}
                statement = query("communities/link", **places)
                self.turn.in_batches(statement, partial(parameters, part.keys), part.nodes)

    def _apply(self, statement: Cypher, condition: str) -> None:
        _, _, elements, (applies,) = self._scan([condition])
        self._send(statement, "keys", [key for key, chosen in zip(elements, applies, strict=True) if chosen])

    def _send(self, statement: Cypher, name: str, values: list[Any]) -> None:
        rows = objects(values)
        self.turn.in_batches(
            statement, lambda at: self._job | {name: rows[at].tolist()}, np.arange(len(rows))
        )

    def _scan(
        self, expressions: Sequence[str] = (), more_rows: int = 0
    ) -> tuple[list[Hashable], np.ndarray, list[str], list[list[Any]]]:
        """The nodes' keys, internal ids and element ids, and a list per expression of ``n``.

        The key is the community's id. A further node with that id goes by its element id, and so ends.
        """
        connection, identity = self.turn.connection, ["n.id", "elementId(n)", "n.size IS NULL"]
        rows = count_labelled(connection, [COMMUNITY]) + more_rows // (len(identity) + len(expressions))
        with thread_pool() as pool:
            pager, where = Pager(connection, pool), "n.graphcomm_job = $job"
            ids, (given, elements, has_ended, *columns) = scan_nodes(
                pager, [COMMUNITY], rows, [*identity, *expressions], where, self._job
            )
        keys: list[Hashable] = list(elements)
        seen = set()
        for node in np.lexsort((ids, has_ended)).tolist():
            if type(id := given[node]) is int and id not in seen:
                keys[node] = id
                seen.add(id)
        return keys, ids, elements, columns
