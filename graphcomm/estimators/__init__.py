"""The methods as scikit-learn clusterers, for data that is arrays rather than a graph."""

from graphcomm.estimators.cecwoc import CECWOC
from graphcomm.estimators.comlsc import CoMLSC
from graphcomm.estimators.fwnmf import FWNMF
from graphcomm.estimators.tensor_ap import TensorAffinityPropagation

__all__ = ["CECWOC", "FWNMF", "CoMLSC", "TensorAffinityPropagation"]
