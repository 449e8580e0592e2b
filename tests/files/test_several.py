import pandas as pd
import pytest

import graphcomm as gcm
from graphcomm.files import read_rows
from tests.files.graphs import edges, groups

PLAIN = "source,target\na,b\n"
SPLIT = "source,target,view,weight\nb,c,x,2\n"


def test_each_file_is_a_view(saved):
    calls, mail = saved("calls.csv", PLAIN), saved("mail.net", "*Vertices 2\n1 b\n2 c\n*Edges\n1 2\n")
    expected = {("calls", "a", "b"): 1, ("mail", "b", "c"): 1}
    assert edges(gcm.read(calls, mail)) == edges(gcm.read([str(mail), calls])) == expected
    assert list(gcm.read({"phone": calls}).views) == ["phone"]


def test_names_that_clash_are_told_apart(saved):
    assert list(gcm.read(saved("1/e.csv", PLAIN), saved("2/e.csv", PLAIN)).views) == ["1/e", "2/e"]
    assert list(gcm.read(saved("may.csv", SPLIT), saved("june.csv", SPLIT)).views) == ["may:x", "june:x"]
    assert list(gcm.read(saved("x.csv", PLAIN), saved("y.csv", SPLIT)).views) == ["x", "y:x"]
    with pytest.raises(gcm.InputError, match="two views are named"):
        gcm.read(saved("e.csv", PLAIN), saved("e.csv", PLAIN))


def test_edges_beside_memberships(saved):
    paths = [saved("cites.csv", PLAIN), saved("wrote.csv", "author,paper\na,p\nc,p\n")]
    assert groups(gcm.read(paths)) == {"cites": [], "wrote": [["a", "c"]]}
    with pytest.raises(gcm.InputError, match="some memberships"):
        read_rows(paths)


def test_ids_with_a_point_match_whole_ones_in_another_file(saved):
    graph = gcm.read(saved("x.csv", "source,target\n1.0,2.0\n"), saved("y.csv", "source,target\n2,3\n"))
    assert edges(graph) == {("x", "1", "2"): 1, ("y", "2", "3"): 1}


def test_rows_of_several_files(saved):
    rows = read_rows([saved("calls.csv", PLAIN), saved("more.csv", SPLIT)])
    assert rows.table.to_numpy().tolist() == [["a", "b", "calls", 1], ["b", "c", "x", 2]]


def test_files_that_number_their_nodes_afresh_are_matched_by_name(saved):
    def numbered(name, people):
        nodes = "".join(f'<node id="n{n}"><data key="name">{p}</data></node>' for n, p in enumerate(people))
        return saved(f"{name}.graphml", f'<graphml>{nodes}<edge source="n0" target="n1"/></graphml>')

    assert edges(gcm.read(numbered("x", "abc"), numbered("y", "bc"))) == {
        ("x", "a", "b"): 1,
        ("y", "b", "c"): 1,
    }
    assert gcm.read(numbered("x", "ab"), numbered("y", "ab")).nodes == ["n0", "n1"]


@pytest.mark.parametrize("link", ["1,2", "Ann,Bo"])
def test_a_table_of_nodes_is_matched_by_id_or_by_name(saved, link):
    graph = gcm.read(
        saved("e.csv", f"Source,Target\n{link}\n"), saved("n.csv", "Id,Label\n1,Ann\n2,Bo\n3,Cy\n")
    )
    assert [graph.names.get(node, node) for node in graph.nodes] == ["Ann", "Bo", "Cy"]
    assert list(graph.views) == ["all"]


def test_numbered_attributes_of_nodes_are_no_edges(saved):
    graph = gcm.read(saved("e.csv", PLAIN), saved("nodes.csv", "id,score1,score2\na,1,2\nc,3,4\n"))
    assert graph.nodes == ["a", "b", "c"]


def test_a_table_that_is_not_about_the_nodes_is_refused(saved):
    for text in ("id,who,whom\na,x,y\n", "id,name\nx,y\n", "name,friend\na,b\na,c\n"):
        with pytest.raises(gcm.InputError, match="--source and --target"):
            gcm.read(saved("e.csv", PLAIN), saved("other.csv", text))


def test_the_id_spaces_of_a_neo4j_import_stay_apart(saved):
    files = {
        "readers": "id:ID(Reader),name,:LABEL\n1,Ann,Reader\n9,Cy,Reader\n",
        "shops": ":ID(Shop),name\n1,Corner\n",
        "knows": "a:START_ID(Reader),b:END_ID(Reader),type,how:TYPE\n1,2,old,KNOWS\n",
        "cites": ":START_ID(Book),:END_ID(Book)\n1,2\n",
        "visits": ":START_ID(Reader),:END_ID(Shop)\n1,1\n2,1\n",
    }
    graph = gcm.read([saved(f"{name}.csv", text) for name, text in files.items()])
    assert edges(graph) == {("KNOWS", "Reader:1", "Reader:2"): 1, ("cites", "Book:1", "Book:2"): 1}
    assert groups(graph)["visits"] == [["Reader:1", "Reader:2"]]
    assert (len(graph.nodes), graph.names) == (5, {"Reader:1": "Ann", "Reader:9": "Cy"})


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ([], "no file"),
        (5, "expected the path"),
        ("absent.csv", "No such file"),
        (pd.DataFrame({"a": []}), "from_edges"),
    ],
)
def test_what_is_not_a_file(paths, message):
    with pytest.raises(gcm.InputError, match=message):
        gcm.read(paths)
