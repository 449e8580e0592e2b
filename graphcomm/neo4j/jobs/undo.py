"""Take back the last run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import neo4j

from graphcomm.errors import InputError, RefusedError, warn
from graphcomm.guards.validation import validated
from graphcomm.neo4j.keys import check_key_is_unique
from graphcomm.neo4j.night.communities import CommunityEdits
from graphcomm.neo4j.night.edits import Edit, Reversal, n_edited, reverse, rewritten
from graphcomm.neo4j.night.handover import Handover
from graphcomm.neo4j.selection import named
from graphcomm.neo4j.write.communities import CommunityNodes
from graphcomm.neo4j.write.reading import find, find_again, names_in_use
from graphcomm.neo4j.write.run import WriteOptions
from graphcomm.neo4j.write.turn import Turn


@dataclass(frozen=True, kw_only=True)
class Undo:
    """What `undo` did.

    Attributes:
        undid: The number of the run that was taken back.
        rewritten: By property, the number of nodes on which it had to change.
        nodes_to_write, nodes_written: The nodes on which any did, and those written: none in a dry run.
        nodes_missing: Nodes that the run changed, and that the database no longer has.
        nodes_edited: Nodes that keep a value which someone has set since the run.
        undoable: The runs that further calls take back, the next one last.
        notes: What was left as it is.
        number: The number of this undo's own record; None in a dry run.
    """

    undid: int
    rewritten: dict[str, int]
    nodes_to_write: int
    nodes_written: int = 0
    nodes_missing: int
    nodes_edited: int
    undoable: list[int]
    notes: list[str] = field(default_factory=list)
    number: int | None = None

    @property
    def dry_run(self) -> bool:
        return self.number is None

    def to_dict(self) -> dict[str, Any]:
        return {"status": "dry_run" if self.dry_run else "complete", **vars(self)}

    def summary(self) -> str:
        """A few lines for people."""
        did = "Dry run: would undo" if self.dry_run else f"Run {self.number} undid"
        what = (
            f"on {self.nodes_to_write:,} nodes: {', '.join(self.rewritten)}"
            if self.rewritten
            else "on no node"
        )
        further = (
            f"The next undo takes back run {self.undoable[-1]}"
            if self.undoable
            else "No earlier run can be undone"
        )
        return "\n".join([f"{did} run {self.undid}, {what}", *self.notes, further])


def undo(
    driver: neo4j.Driver,
    label: str | Sequence[str],
    property: str = "community",
    database: str | None = None,
    *,
    dry_run: bool = False,
    overwrite: bool = False,
    **options: Any,
) -> Undo:
    """Put back exactly what the last run on `label` and `property` changed, and record that as a run.

    Each further call goes back one more run, as far as the runs' `undo_history` (3). The ids that an undone
    run gave out are never given again. If an undo is cut short, call it again.

    Args:
        driver: A driver, which is left open.
        label, property, database: The job, as in `enrich`. Any of its labels names a job that has several.
        dry_run: Do everything but write.
        overwrite: Also replace values that someone has set since the run. By default they stay.
        **options: Those of `enrich` that concern writing, such as `batch_size` and `timeout`.

    Raises:
        InputError: There is no run to undo.
        RefusedError: The properties are someone else's by now, or the run's undo data is damaged.
        BusyError: Another run is writing this property of this label.
    """
    given = {"label": label, "property": property, "database": database}
    turn = Turn(
        driver, validated(WriteOptions, given | {"dry_run": dry_run, "overwrite": overwrite} | options)
    )
    with turn.taken():
        last = turn.last
        if not last.undoable:
            cause = "no undo data is left for its runs" if last.number else "check the label and the property"
            raise InputError(
                f"there is no run to undo on {property!r} of {named(turn.options.label)}; {cause}"
            )
        earlier, edits, communities, _ = turn.journal.load(last.undoable[-1])
        _check(turn, earlier, edits)
        reversals = [reverse(edit, find_again(turn.connection, edit), overwrite) for edit in edits]
        edits = [reversal.edit for reversal in reversals]
        back = last.back_to(earlier).but(properties=_still_ours(earlier.properties, reversals))
        theirs: list[Reversal] = []
        if communities:
            members = find(turn.connection, edits[0].label or [], edits[0].key, [])
            held = CommunityNodes(turn, back).read(list(communities.nodes.updates.changed), members)
            theirs = communities.reversed(held, overwrite)
            communities = CommunityEdits(*(reversal.edit for reversal in theirs))
            back = back.but(community_properties=_still_ours(earlier.community_properties, theirs[:1]))
        done = Undo(
            undid=last.undoable[-1],
            rewritten=rewritten(edits) | (communities.rewritten if communities else {}),
            nodes_to_write=sum(len(edit.updates.nodes) for edit in edits),
            nodes_missing=sum(len(reversal.missing) for reversal in reversals),
            nodes_edited=n_edited(reversals + theirs),
            undoable=back.undoable,
        )
        done = _with_notes(done, back) if dry_run else _write(turn, done, back, edits, communities)
    for note in done.notes:
        warn(note)
    return done


def _check(turn: Turn, earlier: Handover, edits: Sequence[Edit]) -> None:
    turn.refuse_successors()
    given_up = [name for name in earlier.properties if name not in turn.last.properties]
    if not turn.options.overwrite and (
        taken := names_in_use(turn.connection, earlier.labels or turn.last.labels, given_up)
    ):
        raise RefusedError(
            f"the run cleared {taken[0]!r}, and someone has used that name since; rename their property, "
            "or pass overwrite=True (--overwrite) to take it back"
        )
    for edit in edits:
        for part in edit.by_label(edit.updates.nodes):
            if part.label and len(part.nodes):
                check_key_is_unique(turn.connection, part.label, part.key)


def _still_ours(earlier: list[str], reversals: Sequence[Reversal]) -> list[str]:
    """A name that the run brought in stays ours while it is left on a node, unless it was someone else's."""
    left = [name for r in reversals for name in r.edited if not len(r.edit.updates.wanted[name].nodes)]
    return list(dict.fromkeys(earlier + left))


def _write(
    turn: Turn, done: Undo, back: Handover, edits: Sequence[Edit], communities: CommunityEdits | None
) -> Undo:
    last = turn.last
    # Until it is complete, the run stays the next to undo, and the names of both states are ours.
    meanwhile = back.owning_also(last).but(
        undoable=last.undoable,
        undoable_nodes=last.undoable_nodes,
        fingerprint=None,
        searched_afresh=False,
        moving_share=done.rewritten.get(turn.options.property, 0) / max(min(last.holders, back.holders), 1),
    )
    turn.begin(meanwhile, undid=done.undid)
    written = sum(map(turn.send, edits))
    if communities:
        CommunityNodes(turn, back).write(communities)
    missing = done.nodes_missing + done.nodes_to_write - written
    done = _with_notes(replace(done, nodes_written=written, nodes_missing=missing, number=back.number), back)
    outcome = {
        name: getattr(done, name) for name in ("nodes_written", "nodes_missing", "nodes_edited", "notes")
    }
    turn.complete(back, done.rewritten, **outcome)
    return done


def _with_notes(done: Undo, back: Handover) -> Undo:
    notes = {
        f"{done.nodes_missing:,} nodes that run {done.undid} changed are no longer there": done.nodes_missing,
        f"{done.nodes_edited:,} nodes keep values set by others since run {done.undid}": done.nodes_edited,
        f"the run before run {done.undid} was cut short; undo again to take it back too": back.half_written,
    }
    return replace(done, notes=[note for note, applies in notes.items() if applies])
