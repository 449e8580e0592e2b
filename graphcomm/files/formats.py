"""The formats that can be read, and which one a file is in."""

import re
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from graphcomm.errors import InputError, unknown
from graphcomm.files.streams import open_text, unpacked_name

_COLUMNS = ("source", "target", "node", "group")
_RECORDS = ("members", "separator", "venues", "years")
_TEXT = ("delimiter", "encoding")
_TEXT_TABLE = (*_COLUMNS, *_RECORDS, *_TEXT, "header")
_BIBLIOGRAPHY = (*_RECORDS, "encoding")
# In these, a cell such as #DIV/0! cannot be told from an empty one, so it would be a weight of 1.
_OTHER_WORKBOOKS = (".xls", ".xlsb", ".ods")


class Format(NamedTuple):
    reader: str  # module.function, imported on use: (path, options) -> Rows, or a list of them
    suffixes: tuple[str, ...]
    options: tuple[str, ...] = ()  # those that it takes besides format, view, weight and decimal
    start: str = ""  # a pattern for how its text begins, which outranks a suffix such as .txt

    def load(self) -> Callable[..., Any]:
        module, function = self.reader.rsplit(".", 1)
        return getattr(import_module(f"{__package__}.{module}"), function)


FORMATS = {
    "csv": Format(
        "tables.delimited.read_delimited",
        (".csv", ".tsv", ".tab", ".txt", ".dat", ".edgelist", ""),
        _TEXT_TABLE,
    ),
    "edges": Format("tables.layered.read_layered", (".edges",), _TEXT_TABLE),
    "adjlist": Format("tables.delimited.read_adjacency_list", (".adjlist", ".adj"), _TEXT),
    "konect": Format("tables.konect.read_konect", (), (*_COLUMNS, *_TEXT), r"% *(sym|asym|bip)\b"),
    "excel": Format("tables.excel.read_excel", (".xlsx", ".xlsm"), (*_COLUMNS, *_RECORDS, "header", "sheet")),
    "parquet": Format("tables.parquet.read_parquet", (".parquet", ".pq"), (*_COLUMNS, *_RECORDS)),
    "graphml": Format("networks.xml_graphs.read_graphml", (".graphml",)),
    "gexf": Format("networks.xml_graphs.read_gexf", (".gexf",)),
    "gml": Format(
        "networks.gml.read_gml", (".gml",), ("encoding",), r"((Creator|Version) .*\n\s*)*graph\s*\["
    ),
    "json": Format(
        "networks.json_graphs.read_json",
        (".json", ".jsonl", ".ndjson", ".cyjs"),
        ("source", "target", *_BIBLIOGRAPHY),
        r'(\[\s*)?\{\s*"',
    ),
    "pajek": Format(
        "networks.pajek.read_pajek",
        (".net", ".paj"),
        ("encoding",),
        r"(?i)([#%].*\n\s*)*\*(vertices|network|multilayer|intra)\b",
    ),
    "mpx": Format("networks.multinet.read_multinet", (".mpx",), _TEXT),
    "mtx": Format(
        "networks.matrix_market.read_matrix_market", (".mtx",), (*_COLUMNS, "encoding"), "%%?MatrixMarket"
    ),
    "sif": Format("networks.sif.read_sif", (".sif",), _TEXT),
    "dblp": Format("bibliographies.dblp.read_dblp", (".xml",), ("venues", "years")),
    "bibtex": Format("bibliographies.bibtex.read_bibtex", (".bib",), _BIBLIOGRAPHY, r"@[a-zA-Z]+\{"),
    "ris": Format("bibliographies.tagged.read_ris", (".ris",), _BIBLIOGRAPHY, r"TY\s\s-"),
    "wos": Format(
        "bibliographies.tagged.read_wos",
        (".ciw", ".isi"),
        _BIBLIOGRAPHY,
        r"FN\s.*\n\s*VR\s|PT [A-Z]\s*\n[A-Z]{2} |PT\t(\w\w\t)*AU\t",
    ),
}


def format_of(path: str | PathLike[str], format: str | None = None, encoding: str | None = None) -> str:
    """The name of a file's format: `format` if given, or else by its suffix and how it begins."""
    path = Path(path)
    if format is None and path.is_dir():
        return "parquet"
    suffix = unpacked_name(path).suffix.lower() if format is None else f".{format.lower().lstrip('.')}"
    name = next((n for n, each in FORMATS.items() if suffix in (f".{n}", *each.suffixes)), None)
    if format is None and name in (None, "csv", "edges") and path.is_file():
        with suppress(InputError), open_text(path, encoding, errors="replace") as text:
            start = text.start(4096).lstrip()
            name = next(
                (n for n, each in FORMATS.items() if each.start and re.match(each.start, start)), name
            )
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
