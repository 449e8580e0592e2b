"""What can be measured. The parent process imports only this, and so adds nothing to a case's memory."""

from importlib.util import find_spec
from typing import Any, NamedTuple

from graphcomm.methods import METHODS as REGISTERED

METHODS: dict[str, dict[str, Any]] = {
    "classical": {"method": "leiden", "resolution": 1.0, "view_weights": "equal"},
    "max_size": {"max_size": 10},
    **{name: {"method": name} for name in REGISTERED},
}
# Each interface, and the form in which it finds its input. "graph" and "peer" time the detection alone.
INTERFACES = {
    "graph": "graph",
    "matrices": "matrices",
    "tables": "table",
    "networkx": "table",
    "files": "csv",
    "cli": "csv",
}
# Each peer that finds a flat partition, and the module that it needs.
PEER_MODULES = {
    "plm": "networkit",
    "igraph": "igraph",
    "infomap": "infomap",
    "leidenalg": "leidenalg",
    "networkx": "networkx",
}
_MODULES = PEER_MODULES | {"graspologic": "graspologic_native"}
INSTALLED_PEERS = [peer for peer, module in _MODULES.items() if find_spec(module)]
SHAPES = ("500 views", "hub", "one group")
GENERATED = ("planted", "dense", "random groups", *SHAPES)
REAL_SETS = ("aucs", "ckm", "dkpol", "lazega", "us_politicians", "acm", "aminer", "dblp")
SMALL = 10_000


class Case(NamedTuple):
    """A method or peer, through an interface, on a real set or on a generated one of about `size` edges."""

    method: str
    size: int = 0
    interface: str = "graph"
    data: str = "planted"

    @classmethod
    def of(cls, method: str, size: int = 0, data: str = "planted") -> "Case":
        """Detection alone, by one of our methods or by a peer; or else one of the `calls`."""
        interface = "graph" if method in METHODS else "peer" if method in PEER_MODULES else "call"
        return cls(method, size, interface, data)

    @property
    def file_name(self) -> str:
        """The name of the input, which cases share."""
        return f"{self.data}-{self.size}.{INTERFACES.get(self.interface, 'matrices')}"


class Measure(NamedTuple):
    """The best time of a few runs. A case that gave none says why in `failure`."""

    seconds: float = float("nan")
    peak_bytes: float = float("nan")
    """Of the whole process: Python, its libraries, the input and the run."""
    idle_bytes: float = float("nan")
    """Of the process before it loaded the input."""
    modularity: float = float("nan")
    failure: str = ""


def parse_size(text: str) -> int:
    """10k, 1M or 2500, as a number."""
    factor = {"k": 10**3, "m": 10**6}.get(text[-1:].lower())
    return round(float(text[:-1]) * factor) if factor else int(text)


def show_size(size: int) -> str:
    return f"{size / 1e6:g}M" if size >= 10**6 else f"{size / 1e3:g}k"
