"""The tree of a result: its levels, and a digest of each community."""

from dataclasses import replace

import numpy as np

from graphcomm.data.digests import community_digests
from graphcomm.data.ids import NO_ID, as_partition, inverse, number_by_size
from graphcomm.data.lasting import EarlierIds, safe_counter
from graphcomm.data.result import Result
from graphcomm.data.tree import Tree
from graphcomm.detection.fingerprint import partition_digest
from graphcomm.detection.on_demand import as_solved
from graphcomm.inference.hierarchy import coarser, finer
from graphcomm.kernels.runtime import threads


def tree_after(earlier: EarlierIds, result: Result) -> Tree:
    """The earlier tree itself if nothing has changed, and else one that follows it."""
    assert earlier.tree is not None
    main = earlier.tree.levels[earlier.tree.main]
    is_same = (
        earlier.fingerprint == result.fingerprint
        and earlier.tree.sizes[earlier.tree.is_main].sum() == np.count_nonzero(main != NO_ID)
        and np.array_equal(main == NO_ID, result.labels == NO_ID)
        and partition_digest(main) == partition_digest(result.labels)
    )
    return earlier.tree if is_same else find_tree(result, earlier.tree)


def find_tree(result: Result, earlier: Tree | None = None) -> Tree:
    """`result.labels`, with the partitions that split it and that merge it. They follow an `earlier` tree."""
    graph, fine, coarse = result.graph, [], []
    if graph is not None and graph.n_edges:
        problem, weights = as_solved(result, graph)
        linked, partition = problem.positions, as_partition(result.labels)
        # Ids must not reach the search, or the tree would depend on the runs before.
        labels = number_by_size(partition[linked]).astype(np.int32)
        below, above = [], list(result.outline)
        if earlier is not None:
            rows = earlier.rows(earlier.levels[:, linked])
            below, above = list(rows[: earlier.main][::-1]), list(rows[earlier.main + 1 :]) or above

        def for_all_nodes(level: np.ndarray, is_coarser: bool) -> np.ndarray:
            # A node without edges goes where its community does or, if that is split, stays as it was.
            of_community = np.arange(len(partition)) + len(partition)
            if is_coarser:
                of_community[partition[linked]] = level
            everyone = of_community[partition]
            everyone[linked] = level
            return number_by_size(everyone[graph.order])[inverse(graph.order)]

        with threads(result.n_jobs):
            network, rng = problem.stack.mix(weights), np.random.default_rng(problem.seed)
            fine = [for_all_nodes(level, False) for level in finer(network, labels, rng, below)]
            coarse = [
                for_all_nodes(x, True) for x in coarser(network, labels, rng, above, earlier is not None)
            ]
    next_id = safe_counter(result.next_id, result.labels[result.labels != NO_ID])
    tree = Tree.of_partitions([*fine[::-1], result.labels, *coarse], len(fine), next_id)
    # Two levels may differ only in nodes that are in no community.
    nearer = np.arange(len(tree.levels)) - np.sign(np.arange(len(tree.levels)) - tree.main)
    is_kept = (tree.levels != tree.levels[nearer]).any(axis=1) | (np.arange(len(nearer)) == tree.main)
    tree = replace(tree, levels=tree.levels[is_kept], main=int(is_kept[: tree.main].sum()))
    return tree if graph is None else replace(tree, digests=community_digests(graph, tree))
