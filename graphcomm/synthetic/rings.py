"""Accounts among which a few rings pay each other and share their details."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from graphcomm.data.graph import MultiViewGraph, combine
from graphcomm.inputs.tables import from_affiliations, from_edges

# How likely a member is to share each detail of its ring, and of its household.
RING_SHARES = {"phone": 0.5, "email": 0.3, "device": 0.8, "address": 0.7}
HOUSEHOLD_SHARES = {"phone": 0.3, "email": 0.0, "device": 0.3, "address": 1.0}
# Addresses that strangers share, as those of a campus or a mail service are, per 20,000 accounts.
CROWDS = (60, 200, 600, 2000)


@dataclass(frozen=True)
class Accounts:
    """Generated accounts.

    Attributes:
        accounts: A row per account, with its phone, email, device and address.
        payments: A row per payment: source, target and amount.
        rings: The accounts of each ring, which is what there is to find.
    """

    accounts: pd.DataFrame
    payments: pd.DataFrame
    rings: list[set[int]]

    @cached_property
    def graph(self) -> MultiViewGraph:
        """A view of the payments, weighted by amount, and one per detail."""
        payments = from_edges(self.payments, weight="amount", nodes=self.accounts["account"], name="payments")
        details = (
            from_affiliations(self.accounts, "account", x, max_group_size=len(self.accounts))
            for x in RING_SHARES
        )
        return combine(payments, *details)


def accounts(n_accounts: int = 20_000, seed: int = 0) -> Accounts:
    """Draw a ring of 4 to 12 per 1,000 accounts, households of 2 to 4, crowded addresses and payments."""
    rng, unused = np.random.default_rng(seed), 0
    order = rng.permutation(n_accounts)
    details = {name: np.arange(n_accounts) for name in RING_SHARES}

    def share(size: int, probabilities: dict[str, float]) -> np.ndarray:
        nonlocal unused
        members, unused = order[unused : unused + size], unused + size
        for name, probability in probabilities.items():
            details[name][members[rng.random(size) < probability]] = n_accounts + unused
        return members

    rings = [share(size, RING_SHARES) for size in rng.integers(4, 13, max(n_accounts // 1000, 1))]
    for size in rng.integers(2, 5, n_accounts // 25):
        share(size, HOUSEHOLD_SHARES)
    for size in CROWDS:
        share(size * n_accounts // 20_000, {"address": 1.0})
    popularity, n_others = 1 + rng.pareto(1.5, n_accounts), 3 * n_accounts // 4
    source = np.concatenate([*rings, rng.integers(n_accounts, size=n_others)])
    target = np.concatenate(
        [
            *(np.roll(ring, 1) for ring in rings),
            rng.choice(n_accounts, n_others, p=popularity / popularity.sum()),
        ]
    )
    payments = pd.DataFrame(
        {"source": source, "target": target, "amount": rng.lognormal(4, 1, len(source)).round(2)}
    )
    table = pd.DataFrame({"account": np.arange(n_accounts), **details})
    return Accounts(table, payments[source != target], [set(ring.tolist()) for ring in rings])
