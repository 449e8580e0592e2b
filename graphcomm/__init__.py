"""Community detection for networks with several relations.

Names load on first use, so that importing the package, as ``graphcomm --help`` does, costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from graphcomm.adapters.features import from_features as from_features
    from graphcomm.adapters.files import read as read
    from graphcomm.adapters.files import write as write
    from graphcomm.adapters.matrices import from_adjacency as from_adjacency
    from graphcomm.adapters.neo4j.read import from_neo4j as from_neo4j
    from graphcomm.adapters.neo4j.write import Run as Run
    from graphcomm.adapters.neo4j.write import to_neo4j as to_neo4j
    from graphcomm.adapters.networkx import from_networkx as from_networkx
    from graphcomm.adapters.networkx import to_networkx as to_networkx
    from graphcomm.adapters.tables import from_affiliations as from_affiliations
    from graphcomm.adapters.tables import from_edges as from_edges
    from graphcomm.backend.shortcuts import communities as communities
    from graphcomm.detection import detect as detect
    from graphcomm.detection import sweep as sweep
    from graphcomm.ensemble import combine_partitions as combine_partitions
    from graphcomm.errors import BusyError as BusyError
    from graphcomm.errors import GraphcommError as GraphcommError
    from graphcomm.errors import InputError as InputError
    from graphcomm.errors import RefusedError as RefusedError
    from graphcomm.errors import ServerError as ServerError
    from graphcomm.estimators import CECWOC as CECWOC
    from graphcomm.estimators import FWNMF as FWNMF
    from graphcomm.estimators import CoMLSC as CoMLSC
    from graphcomm.estimators import TensorAffinityPropagation as TensorAffinityPropagation
    from graphcomm.feature_scores import centre_error as centre_error
    from graphcomm.jobs.enrich import enrich as enrich
    from graphcomm.jobs.remove import remove as remove
    from graphcomm.model.graph import MultiViewGraph as MultiViewGraph
    from graphcomm.model.graph import combine as combine
    from graphcomm.model.result import Communities as Communities
    from graphcomm.model.storage import load as load
    from graphcomm.report import write_report as write_report
    from graphcomm.scores import compare as compare
    from graphcomm.scores import modularity as modularity
    from graphcomm.scores import score as score

_EXPORTS = {
    "adapters.features": ["from_features"],
    "adapters.files": ["read", "write"],
    "adapters.matrices": ["from_adjacency"],
    "adapters.neo4j.read": ["from_neo4j"],
    "adapters.neo4j.write": ["Run", "to_neo4j"],
    "adapters.networkx": ["from_networkx", "to_networkx"],
    "adapters.tables": ["from_affiliations", "from_edges"],
    "backend.shortcuts": ["communities"],
    "detection": ["detect", "sweep"],
    "ensemble": ["combine_partitions"],
    "errors": ["BusyError", "GraphcommError", "InputError", "RefusedError", "ServerError"],
    "estimators": ["CECWOC", "CoMLSC", "FWNMF", "TensorAffinityPropagation"],
    "feature_scores": ["centre_error"],
    "jobs.enrich": ["enrich"],
    "jobs.remove": ["remove"],
    "model.graph": ["MultiViewGraph", "combine"],
    "model.result": ["Communities"],
    "model.storage": ["load"],
    "report": ["write_report"],
    "scores": ["compare", "modularity", "score"],
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'graphcomm' has no attribute {name!r}")
    return getattr(import_module(f"graphcomm.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
