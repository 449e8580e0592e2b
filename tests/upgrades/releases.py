"""The jobs that earlier releases ran for two nights, as `record.py` stored them."""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import graphcomm as gcm


@dataclass(frozen=True)
class ReleasedJob:
    folder: Path

    def __str__(self):
        return f"{self.folder.parent.name}-{self.folder.name}"

    @property
    def has_papers(self):
        return self.folder.name == "coauthors"

    def rows(self, nights):
        """The release saw nights 0 and 1. Night 2 adds a hundredth."""
        table = pd.read_csv(self.folder / "rows.csv.gz")
        return table[table.night.isin(nights)].drop(columns="night")

    def graph(self, nights):
        if self.has_papers:
            return gcm.from_affiliations(self.rows(nights), node="author", group="paper", view="venue")
        return gcm.from_edges(self.rows(nights))

    def json(self, name):
        return json.loads(gzip.decompress((self.folder / f"{name}.json.gz").read_bytes()))

    def ids(self):
        return {row["node"]: row["community"] for row in self.json("output")["nodes"]}


JOBS = [ReleasedJob(path.parent) for path in sorted(Path(__file__).parent.glob("*/*/job.toml"))]


def share_kept(before, result):
    """The share of the earlier ids that `result` gives to the same nodes."""
    after = dict(zip(map(str, result.nodes), result.labels.tolist(), strict=True))
    return np.mean([after[str(node)] == id for node, id in before.items()])
