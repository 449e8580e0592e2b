"""Matrix Market files. A square matrix links its rows, and any other has a column per group."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import mminfo, mmread
from scipy.sparse import coo_array

from graphcomm.errors import InputError
from graphcomm.files.columns import EDGE, MEMBERSHIP
from graphcomm.files.errors import naming
from graphcomm.files.options import ReadOptions
from graphcomm.files.rows import Rows, numbered_nodes, one_view
from graphcomm.files.streams import open_text
from graphcomm.files.tables.matrices import asked_axes, is_weighted, once_if_symmetric


def read_matrix_market(path: Path, options: ReadOptions) -> Rows:
    with open_text(path, options.encoding) as text:
        content = f"{text.whole(bytes_per_character=12).strip()}\n".encode()
    with naming(path):
        matrix = _parsed(content)
        square = matrix.shape[0] == matrix.shape[1]
        axes = asked_axes(options) or dict(zip(EDGE if square else MEMBERSHIP, (0, 1), strict=True))
        if options.ids and not asked_axes(options):
            raise InputError("a matrix has only rows and columns, as in --node columns --group rows")
        ids = pd.Index(numbered_nodes(max(matrix.shape), listed=2 * matrix.nnz))
    table = pd.DataFrame(
        {
            role: pd.Categorical.from_codes(matrix.coords[axis], ids).remove_unused_categories()
            for role, axis in axes.items()
        }
    )
    table["view"] = one_view(len(table))
    if is_weighted(path, options):
        if np.iscomplexobj(matrix) or not (np.isfinite(matrix.data) & (matrix.data >= 0)).all():
            raise InputError(f"{path}: not all entries are numbers from 0 up; pass --weight '' to read 1s")
        table["weight"] = matrix.data.astype(np.float64)
    if "node" in axes:
        return Rows(table, ids[: matrix.shape[axes["node"]]].tolist())
    return Rows(once_if_symmetric(table), ids.tolist())


def _parsed(content: bytes) -> coo_array:
    try:
        if b"\0" in content:
            raise ValueError("it is not text")
        if not content.lstrip(b"%").startswith(b"MatrixMarket"):  # People delete it for other readers' sake.
            field = b"pattern" if len(content.rsplit(b"\n", 2)[-2].split()) == 2 else b"real"
            content = b"%%MatrixMarket matrix coordinate " + field + b" general\n" + content
        n_rows, n_columns, n_entries, *_ = mminfo(io.BytesIO(content))
        # The reader sets aside room for what is declared.
        if max(n_rows, n_columns) >= 2**31 or n_entries > len(content):
            raise ValueError("it declares more than it holds")
        matrix = coo_array(mmread(io.BytesIO(content)))
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(
            f"this is not a Matrix Market file that can be read ({error}); mend it, or name its --format"
        ) from None
    matrix.eliminate_zeros()
    return matrix
