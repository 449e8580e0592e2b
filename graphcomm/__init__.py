"""Community detection for networks with several relations.

Names load on first use, so that importing the package, as ``graphcomm --help`` does, costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from graphcomm.api.communities import Communities as Communities
    from graphcomm.api.communities import load as load
    from graphcomm.api.communities import write_report as write_report
    from graphcomm.api.detect import detect as detect
    from graphcomm.api.ensemble import combine_partitions as combine_partitions
    from graphcomm.api.sweep import Sweep as Sweep
    from graphcomm.api.sweep import sweep as sweep
    from graphcomm.data.graph import MultiViewGraph as MultiViewGraph
    from graphcomm.data.graph import combine as combine
    from graphcomm.errors import BusyError as BusyError
    from graphcomm.errors import GraphcommError as GraphcommError
    from graphcomm.errors import GraphcommWarning as GraphcommWarning
    from graphcomm.errors import InputError as InputError
    from graphcomm.errors import RefusedError as RefusedError
    from graphcomm.errors import ServerError as ServerError
    from graphcomm.estimators import CECWOC as CECWOC
    from graphcomm.estimators import FWNMF as FWNMF
    from graphcomm.estimators import CoMLSC as CoMLSC
    from graphcomm.estimators import TensorAffinityPropagation as TensorAffinityPropagation
    from graphcomm.files import read as read
    from graphcomm.files import write as write
    from graphcomm.inputs.features import from_features as from_features
    from graphcomm.inputs.matrices import from_adjacency as from_adjacency
    from graphcomm.inputs.tables import from_affiliations as from_affiliations
    from graphcomm.inputs.tables import from_edges as from_edges
    from graphcomm.neo4j.jobs.enrich import enrich as enrich
    from graphcomm.neo4j.jobs.remove import remove as remove
    from graphcomm.neo4j.jobs.to_neo4j import to_neo4j as to_neo4j
    from graphcomm.neo4j.jobs.undo import Undo as Undo
    from graphcomm.neo4j.jobs.undo import undo as undo
    from graphcomm.neo4j.read import from_neo4j as from_neo4j
    from graphcomm.neo4j.write import Run as Run
    from graphcomm.networkx.conversion import from_networkx as from_networkx
    from graphcomm.networkx.conversion import to_networkx as to_networkx
    from graphcomm.networkx.shortcuts import communities as communities
    from graphcomm.scores.centres import centre_error as centre_error
    from graphcomm.scores.partitions import compare as compare
    from graphcomm.scores.partitions import modularity as modularity
    from graphcomm.scores.partitions import score as score

_EXPORTS = {
    "api.communities": ["Communities", "load", "write_report"],
    "api.detect": ["detect"],
    "api.ensemble": ["combine_partitions"],
    "api.sweep": ["Sweep", "sweep"],
    "data.graph": ["MultiViewGraph", "combine"],
    "errors": [
        "BusyError",
        "GraphcommError",
        "GraphcommWarning",
        "InputError",
        "RefusedError",
        "ServerError",
    ],
    "estimators": ["CECWOC", "CoMLSC", "FWNMF", "TensorAffinityPropagation"],
    "files": ["read", "write"],
    "inputs.features": ["from_features"],
    "inputs.matrices": ["from_adjacency"],
    "inputs.tables": ["from_affiliations", "from_edges"],
    "neo4j.jobs.enrich": ["enrich"],
    "neo4j.jobs.remove": ["remove"],
    "neo4j.jobs.to_neo4j": ["to_neo4j"],
    "neo4j.jobs.undo": ["Undo", "undo"],
    "neo4j.read": ["from_neo4j"],
    "neo4j.write": ["Run"],
    "networkx.conversion": ["from_networkx", "to_networkx"],
    "networkx.shortcuts": ["communities"],
    "scores.centres": ["centre_error"],
    "scores.partitions": ["compare", "modularity", "score"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphcomm' has no attribute {name!r}")
    return getattr(import_module(f"graphcomm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
