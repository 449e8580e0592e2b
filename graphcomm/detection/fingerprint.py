"""What one run leaves for the next: digests of its settings, graph and partition, and what it learned."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from hashlib import blake2b
from typing import Any

import numpy as np

from graphcomm.data.ids import as_partition, number_by_size
from graphcomm.data.view import View
from graphcomm.inference.problem import Problem
from graphcomm.kernels.runtime import kernel, run_threads, scramble

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Fingerprint:
    settings: str
    graph: str
    partition: str = ""
    calibration: dict[str, Any] | None = None

    @classmethod
    def of(cls, problem: Problem, settings: dict[str, Any]) -> "Fingerprint":
        bearing = {key: value for key, value in settings.items() if key != "warm_start"}
        return cls(_digest([bearing]), _digest([problem.names, run_threads(_view_digest, problem.views)]))

    def after(self, labels: np.ndarray, calibration: dict[str, Any] | None) -> "Fingerprint":
        """With the outcome of the run."""
        return replace(self, partition=partition_digest(labels), calibration=calibration)

    def __str__(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION} | asdict(self), separators=(",", ":"))

    @classmethod
    def parse(cls, text: str | None) -> "Fingerprint | None":
        """None for text that this version did not write. The run then learns afresh, and loses nothing."""
        try:
            fields = json.loads(text or "")
            if fields.pop("format_version") != FORMAT_VERSION:
                return None
            return cls(**fields)
        except (ValueError, LookupError, TypeError, AttributeError):
            return None


def partition_digest(labels: np.ndarray) -> str:
    """The same for any numbering of one partition."""
    return _digest([_checksum(number_by_size(as_partition(labels)))])


def _view_digest(view: View) -> list[int]:
    arrays = [view.nodes]
    for matrix in (view.edges, view.groups):
        arrays += [matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False)]
        arrays.append(matrix.data)
    return [_checksum(array) for array in arrays]


def _checksum(array: np.ndarray) -> int:
    return int(_mixed_sum(np.ascontiguousarray(array).view(np.uint32)))


@kernel
def _mixed_sum(words: np.ndarray) -> np.uint64:
    """A sum of scrambled (place, word) pairs. It vectorises, and is ten times as fast as a library hash."""
    total = np.uint64(len(words))
    for place in range(len(words)):
        total += scramble(np.uint64(place) << np.uint64(32) | np.uint64(words[place]))
    return total


def _digest(parts: Iterable[Any]) -> str:
    return blake2b(json.dumps(list(parts), sort_keys=True).encode(), digest_size=8).hexdigest()
