import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from graphcomm.neo4j.nodes import Nodes
from graphcomm.neo4j.pages import by_count, by_degree, sliced


@given(st.lists(st.integers(0, 60)), st.integers(1, 50))
def test_pages_hold_each_linked_node_once_and_stay_bounded(degrees, page_rows):
    degrees = np.array(degrees, np.int64)
    pages = by_degree(np.arange(len(degrees)), degrees, page_rows)
    firsts = [node for page in pages if page.slice == 0 for node in page.ids]
    assert sorted(firsts) == np.flatnonzero(degrees).tolist()
    assert all(degrees[page.ids].sum() <= page_rows * page.slices for page in pages)


@given(st.data(), st.sampled_from([20, 2**45]))
def test_positions_agree_with_a_dictionary_for_dense_and_sparse_ids(data, bound):
    ids = data.draw(st.lists(st.integers(0, bound), min_size=1, unique=True))
    asked = ids + data.draw(st.lists(st.integers(-1, bound + 1)))
    found = Nodes(None, ids, np.array(ids), len(ids)).positions(np.array(asked))
    assert found.tolist() == [ids.index(each) if each in ids else -1 for each in asked]


def test_halves_hold_each_row_once():
    def parts(page):
        return [part for half in page.halves() for part in parts(half)] if page.is_divisible else [page]

    assert [page.ids.tolist() for page in parts(*by_count(np.arange(5), 9))] == [[0], [1], [2], [3], [4]]
    slices = [part for page in sliced(40, 15) for part in parts(page)]
    assert all(sum(row % page.slices == page.slice for page in slices) == 1 for row in range(200))
