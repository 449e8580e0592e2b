"""Tensor distance, as a transform after which Euclidean distance will do."""

from collections.abc import Sequence

import numpy as np

from graphcomm.errors import InputError

Sigma = float | Sequence[float] | None


def usual_sigma(shape: tuple[int, ...]) -> list[float]:
    """No blur for a vector, or for a mode as short as colour channels; else a 16th of the mode, up to 1."""
    return [min(1.0, length / 16) if len(shape) > 1 and length > 4 else 0.0 for length in shape]


def tensor_transform(tensors: np.ndarray, sigma: Sigma = None) -> np.ndarray:
    """Rows whose Euclidean distances are the tensor distances of ``tensors``, of shape (n, d1, d2, ...).

    The squared tensor distance is (x - y)ᵀ G (x - y), where G[l, m] = exp(-|p_l - p_m|² / 2σ²) for the
    index tuples p. G is the Kronecker product of one small matrix per mode, so its root is applied mode
    by mode and G is never formed. ``sigma`` is one width or one per mode; 0 suits an unordered mode.
    """
    shape = tensors.shape[1:]
    widths = np.array(usual_sigma(shape) if sigma is None else sigma, float)
    if widths.ndim and len(widths) != len(shape):
        raise InputError(
            f"sigma has {len(widths)} widths for objects of shape {shape}; give one width, or one per mode"
        )
    for mode, width in enumerate(np.broadcast_to(widths, len(shape)), start=1):
        if width > 0:
            tensors = np.moveaxis(
                np.tensordot(tensors, _root(tensors.shape[mode], width), (mode, 0)), -1, mode
            )
    return tensors.reshape(len(tensors), -1)


def _root(length: int, width: float) -> np.ndarray:
    """The symmetric root of one mode's matrix, which a wide blur makes too near singular for Cholesky."""
    positions = np.arange(length)
    values, vectors = np.linalg.eigh(np.exp(-0.5 * ((positions[:, None] - positions) / width) ** 2))
    return (vectors * np.sqrt(values.clip(0))) @ vectors.T
