import pytest

from graphcomm.neo4j.batch_size import BatchSize
from graphcomm.neo4j.connection import TransactionTooLargeError


def send(batches, limit, times):
    """The sizes of the batches that fitted."""
    fitted = []
    for _ in range(times):
        with batches.attempt(size := batches.size, size > 1):
            if size > limit:
                raise TransactionTooLargeError
            fitted.append(size)
    return fitted


@pytest.mark.parametrize("limit", [1, 77, 624, 9_999])
def test_a_fixed_limit_costs_few_failures(limit):
    fitted = send(BatchSize(10_000), limit, 1_000)
    assert len(fitted) > 970
    assert min(fitted) >= limit // 2


def test_batches_grow_again_after_each_shortage():
    batches = BatchSize(10_000)
    for _ in range(3):
        assert send(batches, 1, 14) == [1]
        assert send(batches, 10_000, 25)[-1] == 10_000


def test_what_cannot_be_divided_fails():
    with pytest.raises(TransactionTooLargeError):
        send(BatchSize(4), 0, 3)
