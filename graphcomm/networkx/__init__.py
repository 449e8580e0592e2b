"""graphcomm the NetworkX way: a one-call function, and a backend for NetworkX's own functions.

NetworkX imports this module on every ``import networkx``, so it must import nothing itself.
"""

FUNCTIONS = ("leiden_communities", "leiden_partitions", "louvain_communities", "louvain_partitions")


def describe() -> dict[str, object]:
    """What NetworkX shows about this backend in the help of the functions that it serves."""
    note = "Runs Leiden on all cores. Declines directed graphs, negative weights and what it cannot maximise."
    return {
        "backend_name": "graphcomm",
        "project": "graphcomm",
        "package": "graphcomm",
        "short_summary": "Compiled, threaded community detection.",
        "functions": {name: {"additional_docs": note} for name in FUNCTIONS},
    }
