"""Read a graph from Neo4j, find its communities, and write them back."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import neo4j

from graphcomm.api.communities import Communities
from graphcomm.api.detect import detect
from graphcomm.data.graph import MultiViewGraph
from graphcomm.errors import InputError
from graphcomm.neo4j.jobs.job import Job
from graphcomm.neo4j.night.stored import Found
from graphcomm.neo4j.pages import thread_pool
from graphcomm.neo4j.read import read_draft
from graphcomm.neo4j.write import Writer
from graphcomm.neo4j.write.run import Run


def enrich(
    driver: neo4j.Driver,
    label: str | Sequence[str],
    key: str | Mapping[str, str] = "id",
    views: Sequence[str | Mapping[str, Any]] | None = None,
    property: str = "community",
    database: str | None = None,
    *,
    dry_run: bool = False,
    overwrite: bool = False,
    max_change: float | None = 0.5,
    previous: Any = None,
    **options: Any,
) -> Run:
    """Give each node of `label` its community, under ids that last from run to run.

    The search starts from the stored labels, and only what changed is written: on unchanged data, nothing.

    >>> run = enrich(driver, "Author", views=[{"type": "WROTE", "via": "Paper", "split_by": "venue"}])
    ... # doctest: +SKIP

    Args:
        driver: A driver, which is left open.
        label, key, views, database: What to read, as in `from_neo4j`; also `where`, `parameters`, `display`.
        property: The name of the consensus id. ``<property>_modularity``, ``<property>_confidence`` and
            ``<property>_in_<view>`` are written beside it.
        dry_run: Do everything but write. The checks refuse a dry run as they would the real one.
        overwrite: Take over properties of these names that graphcomm did not write.
        max_change: Refuse the run if a larger share of the labelled nodes would move or be cleared, or of the
            edges, overall or in one view, is gone or new. A collapse in the number of communities and a loss
            of all structure are refused too. 1 allows anything.
        previous: An earlier result to start from, in place of the stored labels.
        **options: Those of `detect` (``warm_start=False`` searches afresh and keeps the ids), and:

            write_views: The views whose own ids are written; by default all, if there are at most 64.
            write_scores: False writes ids only, with no modularity and no confidence.
            write_levels: Also write ``<property>_path``, the node's ids from the top of the tree down.
            write_overlap: Also write ``<property>_also``, the further communities of the nodes that have any.
            community_nodes: A label. Each community of the tree gets a node with its row of `describe`, and
                ``IN_COMMUNITY`` leads from a member to its finest community, and from there upward.
            text: A Cypher expression on ``n``, from which community nodes get their keywords.
            tolerance: How far a stored modularity term may be off, as a share (0.02). Confidence may be
                off by 2.5 times that number. 0 writes both exactly.
            report: A path for an HTML report.
            history, undo_history: How many run records to keep (100), and how many runs `undo` can take
                back (3).
            batch_size, writers: Nodes per transaction (10,000), and transactions at once (4).
            timeout, retry_seconds: Seconds that a transaction may take (600), and be retried for (30).
            lease_seconds: How long a run that died keeps others out (30).

    Raises:
        RefusedError: A safety check failed, and nothing was written.
        BusyError: Another run is writing this property of this label.
        ServerError: Neo4j failed. If that was in mid-write, the next run repairs it.
    """
    given = {"label": label, "key": key, "views": views, "property": property, "database": database}
    safety = {"dry_run": dry_run, "overwrite": overwrite, "max_change": max_change}
    return run_job(driver, Job.parse(given | safety | options), previous)


def run_job(driver: neo4j.Driver, job: Job, previous: Any = None) -> Run:
    """`enrich`, for a job that is already validated."""
    if job.report and (job.report.is_dir() or not os.access(job.report.parent, os.W_OK)):
        raise InputError(f"report: cannot write {job.report}; name a file in a folder that is writable")
    writer = Writer(driver, job.writing, job.selection.parameters)
    with writer.taken(), thread_pool(2) as pool:
        with writer.timed("read"):
            # The lease keeps the stored values still, so they can be read while the graph is.
            owned = pool.submit(writer.find, writer.last.properties) if writer.last.properties else None
            draft = read_draft(writer.connection, job.selection, job.detection.method, job.detection.n_jobs)
            graph, reread = draft.graph, pool.submit(draft.reread)
            writer.check_edges(graph)
            found = owned.result() if owned else Found(graph.nodes, draft.nodes.ids, {})
            earlier = writer.read_stored(graph.nodes, graph.views, job.inputs, found)
        # Another program's labels say nothing about our search, and half of a fresh search is a poor start.
        poor_start = writer.adopts_ids or (writer.last.was_cut_short and writer.last.searched_afresh)
        warm = job.detection.warm_start and not poor_start

        def search(graph: MultiViewGraph) -> Communities:
            options = dict(job.detection)
            if previous is None:
                options["warm_start"] = warm
                return detect(graph, previous=earlier, **options)
            return writer.under_stored_ids(detect(graph, previous=previous, **options))

        with writer.timed("detect"):
            result = search(graph)
            same, names = reread.result()
            graph = draft.confirmed(same, names)
            if not same.all():
                writer.check_edges(graph)
            result = replace(result, graph=graph) if same.all() else search(graph)
        run = writer.write(result, searched_afresh=not (warm and writer.last.number))
    if job.report:
        run.result.report(job.report, text=writer.text)
    return run
