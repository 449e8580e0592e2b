"""The formats that can be read, and which one a file is in."""

from collections.abc import Callable
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from graphcomm.errors import InputError, unknown
from graphcomm.files.streams import unpacked_name

_COLUMNS = ("source", "target", "node", "group")
_TEXT_TABLE = (*_COLUMNS, "header", "delimiter", "encoding")
# In these, a cell such as #DIV/0! cannot be told from an empty one, so it would be a weight of 1.
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods")


class Format(NamedTuple):
    reader: str  # module.function, imported on use: (path, options) -> Rows, or a list of them
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ()  # those that it takes besides format, view, weight and decimal

    def load(self) -> Callable[..., Any]:
        module, function = self.reader.rsplit(".", 1)
        return getattr(import_module(f"{__package__}.{module}"), function)


FORMATS = {
    "csv": Format(
        "tables.delimited.read_delimited", (".csv", ".tsv", ".tab", ".txt", ".edgelist", ""), _TEXT_TABLE
    ),
    "edges": Format("tables.layered.read_layered", (".edges",), _TEXT_TABLE),
    "excel": Format("tables.excel.read_excel", (".xlsx", ".xlsm"), (*_COLUMNS, "header", "sheet")),
    "parquet": Format("tables.parquet.read_parquet", (".parquet", ".pq"), _COLUMNS),
    "graphml": Format("networks.xml_graphs.read_graphml", (".graphml",)),
    "gexf": Format("networks.xml_graphs.read_gexf", (".gexf",)),
    "pajek": Format("networks.pajek.read_pajek", (".net", ".paj"), ("encoding",)),
    "mpx": Format("networks.multinet.read_multinet", (".mpx",), ("delimiter", "encoding")),
    "dblp": Format("networks.dblp.read_dblp", (".xml",), ("venues", "years")),
}


def format_of(path: str | PathLike[str], format: str | None = None) -> str:
    """The name of a file's format: `format` if given, or else by its suffix, or an XML file's root."""
    path = Path(path)
    suffix = unpacked_name(path).suffix.lower() if format is None else f".{format.lower().lstrip('.')}"
    name = next((n for n, each in FORMATS.items() if suffix in (f".{n}", *each.suffixes)), None)
    if name is None:
        if format is not None:
            raise unknown("format", format, FORMATS)
        if suffix in _OTHER_WORKBOOKS:
            raise InputError(f"{path}: {suffix} workbooks are not read; save it as .xlsx or .csv")
        raise InputError(f"{path}: the suffix {suffix} is unknown; name its --format: {', '.join(FORMATS)}")
    if suffix == ".xml":
        from graphcomm.files.networks.markup import root_name

        return root if (root := root_name(path)) in ("graphml", "gexf") else name
    return name
