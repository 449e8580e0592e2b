"""Writing a result to Neo4j: only our own properties, only what changed, and only under a lease."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import neo4j
import numpy as np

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
from graphcomm.neo4j.night import checks
from graphcomm.neo4j.night.communities import CommunityEdits
from graphcomm.neo4j.night.edits import rewritten
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.night.plan import Plan
from graphcomm.neo4j.night.stored import Found, Stored
from graphcomm.neo4j.queries import quote
from graphcomm.neo4j.selection import ELEMENT_ID, named
from graphcomm.neo4j.write.communities import CommunityNodes
from graphcomm.neo4j.write.journal import Entry
from graphcomm.neo4j.write.reading import names_in_use
from graphcomm.neo4j.write.run import Run, WriteOptions
from graphcomm.neo4j.write.tree import (
    claim_communities,
    earlier_tree,
    is_same,
    plan_communities,
    with_own_tree,
)
from graphcomm.neo4j.write.turn import Turn


class Writer(Turn):
    """A turn that writes a result: `read_stored`, and then `write`."""

    def __init__(
        self, driver: neo4j.Driver, options: WriteOptions, parameters: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(driver, options)
        self.names, self.parameters = PropertyNames(options.property), parameters or {}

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
        self.written = self.names.written(
            self.views, options.write_scores, options.write_levels, options.write_overlap
        )
        for name in self.written:
            quote(name)  # Refuses now what Neo4j would refuse in mid-write.
        protect_inputs([*self.written, *owned], {*options.key_by_label.values(), *inputs})
        self.foreign = self._foreign_names()
        protect_foreign(self.foreign, options.overwrite)
        self.refuse_successors()
        self.claimed = claim_communities(self, self.parameters)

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
        earlier = self.stored.earlier_ids(self.names, self.last)
        self.earlier = replace(earlier, tree=earlier_tree(self, self.stored))
        return self.earlier

    def under_stored_ids(self, result: Communities) -> Communities:
        """A result that did not start from the stored ids, renamed to them."""
        tree = result.tree if self.options.keeps_tree else result.known_tree
        renamed = carry_ids(replace(result, known_tree=tree), self.earlier)
        if tree and result.known_profile:  # A loaded result has no edges to work it out from again.
            rows = np.empty(len(tree.ids) + 1, np.int64)
            rows[renamed.tree.rows(renamed.tree.levels)] = tree.rows(tree.levels)
            profile = {
                name: [cells[row] for row in rows[:-1]] for name, cells in result.known_profile.items()
            }
            return replace(renamed, known_profile=profile)
        return renamed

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
        options, last = self.options, self.last
        checks.check_converged(result)
        with self.timed("detect"):
            result = with_own_tree(result) if options.keeps_tree else result
            checks.check_structure(result, lambda: result.has_structure, last, options.max_change)
            has_structure = bool(result.has_structure) if options.write_scores else result.known_structure
        changes = result.changes
        assert changes is not None
        with self.timed("write"):
            chosen = (options.property, options.write_views, last.properties)
            levels = result.tree if options.write_levels else None
            exact = node_properties(
                result,
                *chosen,
                write_scores=options.write_scores,
                write_overlap=options.write_overlap,
                tree=levels,
            )
            job: dict[str, Any] = {"label": options.label, "key": options.key}
            plan = Plan.of(
                exact, self.stored, self.strays, names=self.names, tolerance=options.tolerance, **job
            )
            # Another program's ids are no measure of ours, but to clear them is a loss all the same.
            checks.check_moves(plan, 0 if self.adopts_ids else changes.moved, last, options.max_change)
            if not self.adopts_ids:
                checks.check_collapse(result, self.earlier.ids, last, options.max_change)
            communities, names = None, list[str]()
            if self.claimed.community_job:
                communities, names = plan_communities(
                    self, self.claimed, result, self.stored, plan.main, self.parameters
                )
            run = Run(
                result=result,
                changes=changes,
                has_structure=has_structure,
                properties=self.written,
                rewritten=rewritten(plan.edits) | (communities.rewritten if communities else {}),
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
                state = self._state_after(plan, run).but(
                    searched_afresh=searched_afresh, community_properties=names
                )
                run = self._carry_out(plan, communities, run, state)
        for note in (losses := self._losses(run)):
            warn(note)
        return replace(run, notes=run.notes + losses)

    def _state_after(self, plan: Plan, run: Run) -> Handover:
        return self._comparable.after(run.result, run.has_structure).but(
            **self._identity,
            properties=self.written,  # A name that is cleared is ours no longer.
            holders=len(plan.main.copy.holders),
            fingerprint=run.result.fingerprint,
            moving_share=plan.share_changed(run.changes.moved),
            community_nodes=self.claimed.community_nodes,
            community_job=self.claimed.community_job,
        )

    def _carry_out(self, plan: Plan, communities: CommunityEdits | None, run: Run, state: Handover) -> Run:
        last, options = self.last, self.options
        is_new = options.keeps_tree and not is_same(self.earlier.tree, run.result.tree)
        n_changed = (
            run.nodes_to_write + plan.n_cleared + sum(communities.rewritten.values() if communities else ())
        )
        changes_anything = bool(n_changed or is_new or state.community_nodes != last.community_nodes)
        state = state.with_undoable(max(n_changed, int(changes_anything)), options.undo_history)
        if state.number in state.undoable:
            self.journal.keep_only(last.journals)
            entry = Entry(last, [plan.main, plan.strays], communities, run.result.tree if is_new else None)
            self.journal.save(state.number, entry if changes_anything else Entry(last, []))
        # Neither the new fingerprint nor the new tree may vouch for a half-written partition.
        meanwhile = state.owning_also(last).but(fingerprint=last.fingerprint)
        state = state.but(trees=state.trees + [state.number] * is_new)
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
        if communities:
            CommunityNodes(self, state).write(communities)
        outcome = {
            name: getattr(run, name)
            for name in ("nodes_written", "nodes_missing", "nodes_cleared", "repaired")
        }
        self.complete(state, run.rewritten, notes=run.notes + self._losses(run), **outcome)
        return run

    def _losses(self, run: Run) -> list[str]:
        """Notes on what the write itself leaves out or takes away."""
        gone = list(checks.vanished(run.result.view_weights, self.last))
        shown = ", ".join(map(repr, gone[:VIEWS_IN_SUMMARY]))
        notes = {
            f"{run.nodes_missing:,} nodes of the result are not in the database": run.nodes_missing,
            f"{run.nodes_cleared:,} nodes outside the selection lose their properties": run.nodes_cleared,
            f"{len(gone):,} of the last run's views are gone, with their ids: {shown}": gone,
        }
        return [note for note, applies in notes.items() if applies]
