"""Writing a result to Neo4j: only our own properties, only what changed, and only under a lease."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import neo4j

from graphcomm.api.communities import Communities
from graphcomm.data.graph import MultiViewGraph
from graphcomm.data.lasting import EarlierIds, carry_ids
from graphcomm.data.properties import (
    PropertyNames,
    node_properties,
    protect_foreign,
    protect_inputs,
    unwritten_views,
)
from graphcomm.data.result import VIEWS_IN_SUMMARY
from graphcomm.errors import InputError, RefusedError, warn
from graphcomm.guards.validation import validated
from graphcomm.neo4j.keys import check_key
from graphcomm.neo4j.night import checks
from graphcomm.neo4j.night.edits import rewritten
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.night.plan import Plan
from graphcomm.neo4j.night.stored import Found, Stored
from graphcomm.neo4j.queries import quote
from graphcomm.neo4j.selection import ELEMENT_ID, named
from graphcomm.neo4j.write.journal import Entry
from graphcomm.neo4j.write.reading import names_in_use
from graphcomm.neo4j.write.run import Run, WriteOptions
from graphcomm.neo4j.write.turn import Turn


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
            earlier = writer.read_stored(result.nodes, result.view_labels)
            if result.graph:
                writer.check_edges(result.graph)
            else:
                checks.check_views(result.view_weights, writer.last, writer.options.max_change)
        return writer.write(carry_ids(result, earlier))


class Writer(Turn):
    """A turn that writes a result: `read_stored`, and then `write`."""

    def __init__(self, driver: neo4j.Driver, options: WriteOptions) -> None:
        super().__init__(driver, options)
        self.names = PropertyNames(options.property)

    def read_stored(
        self,
        nodes: Sequence[Hashable],
        views: Collection[str],
        inputs: Collection[str] = (),
        found: Found | None = None,
    ) -> EarlierIds:
        """Make sure that the properties are ours to write, and return the ids that they hold.

        A caller that has just read `nodes` from the database passes the owned properties, `found` meanwhile.
        """
        options, owned = self.options, self.last.properties
        self.views = self.names.chosen_views(views, options.write_views, owned)
        self.written = self.names.written(self.views, options.write_scores)
        for name in self.written:
            quote(name)  # Refuses now what Neo4j would refuse in mid-write.
        protect_inputs([*self.written, *owned], {*options.key_by_label.values(), *inputs})
        self.foreign = self._foreign_names()
        protect_foreign(self.foreign, options.overwrite)
        self.refuse_successors()

        just_read = found is not None
        if found is None or self.foreign:
            found = self.find(list(dict.fromkeys(owned + self.foreign)))
        self.stored = Stored.lined_up(nodes, found, just_read)
        if self.stored.missing.all():
            examples = [repr(keys[0]) if keys else "none" for keys in (nodes, found.keys)]
            raise InputError(
                f"no node of the result (first: {examples[0]}) is the {options.key!r} of a "
                f"{named(options.label)} node (first: {examples[1]}); check the key, and that both are "
                "numbers or both text"
            )
        self.strays = self.find_strays(found)
        self.earlier = self.stored.earlier_ids(self.names, self.last)
        return self.earlier

    def _foreign_names(self) -> list[str]:
        """The names that this run would take from someone else."""
        options, last = self.options, self.last
        if self.unnamed and last.properties and not options.overwrite:
            raise RefusedError(
                f"the job that writes {options.property!r} to {named(last.labels)} would lose its "
                f"{named(self.unnamed)} nodes; list those labels too, choose another name for property, or "
                "pass overwrite=True (--overwrite) to clear them"
            )
        foreign = names_in_use(self.connection, options.labels, sorted({*self.written} - {*last.properties}))
        if added := [label for label in options.labels if label not in last.labels]:
            foreign += names_in_use(self.connection, added, last.properties, without=last.labels)
        return foreign

    @property
    def adopts_ids(self) -> bool:
        """Whether the stored ids are another program's, which this run takes over."""
        return self.names.community in self.foreign

    @property
    def _comparable(self) -> Handover:
        """The last run's edges can be found again only by the same key, and by one that lasts."""
        last, lasts = self.last, ELEMENT_ID not in self.options.key_by_label.values()
        return last if lasts and last.but(**self._identity) == last else last.without_samples()

    @property
    def _identity(self) -> dict[str, Any]:
        options = self.options
        keys = list(options.key_by_label.values())
        return {"labels": options.labels, "key": keys if options.has_label_list else keys[0]}

    def check_edges(self, graph: MultiViewGraph) -> None:
        checks.check_edges(graph, self._comparable, self.options.max_change)

    def write(self, result: Communities, searched_afresh: bool = False) -> Run:
        """Write a result that carries the stored ids, unless it fails a check."""
        options, last, changes = self.options, self.last, result.changes
        assert changes is not None
        checks.check_converged(result)
        with self.timed("detect"):
            checks.check_structure(result, lambda: result.has_structure, last, options.max_change)
            has_structure = bool(result.has_structure) if options.write_scores else result.known_structure
        with self.timed("write"):
            exact = node_properties(
                result,
                options.property,
                options.write_views,
                last.properties,
                write_scores=options.write_scores,
            )
            job: dict[str, Any] = {"label": options.label, "key": options.key}
            plan = Plan.of(
                exact, self.stored, self.strays, names=self.names, tolerance=options.tolerance, **job
            )
            # Another program's ids are no measure of ours, but to clear them is a loss all the same.
            checks.check_moves(plan, 0 if self.adopts_ids else changes.moved, last, options.max_change)
            if not self.adopts_ids:
                checks.check_collapse(result, self.earlier.ids, last, options.max_change)
            run = Run(
                result=result,
                changes=changes,
                has_structure=has_structure,
                properties=self.written,
                rewritten=rewritten(plan.edits),
                notes=[
                    *result.notes,
                    *unwritten_views(len(self.views), len(result.view_labels), options.write_views),
                ],
                nodes_to_write=len(plan.selected),
                nodes_missing=int(self.stored.missing.sum()),
                nodes_cleared=plan.n_cleared,
                seconds=self.seconds,
            )
            if not options.dry_run:
                run = self._carry_out(plan, run, searched_afresh)
        for note in (losses := self._losses(run)):
            warn(note)
        return replace(run, notes=run.notes + losses)

    def _carry_out(self, plan: Plan, run: Run, searched_afresh: bool) -> Run:
        last, result = self.last, run.result
        state = self._comparable.after(result, run.has_structure).but(
            **self._identity,
            properties=self.written,  # A name that is cleared is ours no longer.
            holders=len(plan.main.copy.holders),
            fingerprint=result.fingerprint,
            searched_afresh=searched_afresh,
            moving_share=plan.share_changed(run.changes.moved),
        )
        state = state.with_undoable(run.nodes_to_write + plan.n_cleared, self.options.undo_history)
        if state.number in state.undoable:
            self.journal.keep_only(last.undoable)
            self.journal.save(state.number, Entry(last, [plan.main, plan.strays] if plan.edits else []))
        # The new fingerprint must not vouch for a half-written partition.
        meanwhile = state.but(
            properties=list(dict.fromkeys(self.written + last.properties)), fingerprint=last.fingerprint
        )
        self.begin(meanwhile, notes=run.notes, **run.changes.counts())
        written = self.send(plan.main, plan.selected)
        run = replace(
            run,
            nodes_written=written,
            nodes_missing=run.nodes_missing + run.nodes_to_write - written,
            nodes_cleared=self.send(plan.main, plan.outside) + self.send(plan.strays),
            number=state.number,
            repaired=last.was_cut_short,
        )
        outcome = {
            name: getattr(run, name)
            for name in ("nodes_written", "nodes_missing", "nodes_cleared", "repaired")
        }
        self.complete(state, run.rewritten, notes=run.notes + self._losses(run), **outcome)
        return run

    def _losses(self, run: Run) -> list[str]:
        """Notes on what the write itself leaves out or takes away."""
        gone = list(checks.vanished(run.result.view_weights, self.last))
        named = ", ".join(map(repr, gone[:VIEWS_IN_SUMMARY]))
        notes = {
            f"{run.nodes_missing:,} nodes of the result are not in the database": run.nodes_missing,
            f"{run.nodes_cleared:,} nodes outside the selection lose their properties": run.nodes_cleared,
            f"{len(gone):,} of the last run's views are gone, with their ids: {named}": gone,
        }
        return [note for note, applies in notes.items() if applies]
