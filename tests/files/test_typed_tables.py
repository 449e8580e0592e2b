"""Excel and Parquet."""

import gzip
from uuid import UUID

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import graphcomm as gcm
from graphcomm.files.tables import xlsx
from tests.files.graphs import edges, groups

HEADER = ["source", "target", "weight"]


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def parquet(tmp_path):
    def save(**columns):
        pq.write_table(pa.table(columns), tmp_path / "table.parquet")
        return tmp_path / "table.parquet"

    return save


def test_a_sheet_as_people_keep_it(workbook):
    rows = [[], ["Calls"], [" Source", "TARGET ", "weight"], [7, "007", 1.234], [], ["NA", 7, "2,5"], [8, 9]]
    path = workbook(About=[["Made in May", "by hand"]], Data=[[None, *row] for row in rows])
    assert edges(gcm.read(path)) == {
        ("all", "007", "7"): 1.234,
        ("all", "7", "NA"): 2.5,
        ("all", "8", "9"): 1,
    }


def test_ids_that_excel_has_rounded_are_refused(workbook):
    assert gcm.read(workbook(Data=[HEADER, [10**15 - 1, "b", 1e15]])).nodes == ["999999999999999", "b"]
    with pytest.raises(gcm.InputError, match="has rounded"):
        gcm.read(workbook(Data=[HEADER, [1234567890123456789, "b", 1]]))


def test_several_sheets_must_be_chosen(workbook):
    path = workbook(calls=[HEADER, ["a", "b", 1]], mail=[HEADER, ["b", "c", 2]])
    with pytest.raises(gcm.InputError, match=r"'calls', 'mail' with --sheet"):
        gcm.read(path)
    assert edges(gcm.read(path, sheet="mail")) == {("all", "b", "c"): 2}
    assert edges(gcm.read(path, sheet=["calls", "mail"])) == {("calls", "a", "b"): 1, ("mail", "b", "c"): 2}
    with pytest.raises(gcm.InputError, match="did you mean 'mail'"):
        gcm.read(path, sheet="Mails")


@pytest.mark.parametrize(
    ("weight", "message"),
    [("#DIV/0!", "is an error"), ("=1+1", "without a value"), (-1.5, "'-1.5'"), ("2.000", "--decimal")],
)
def test_a_faulty_cell_is_not_taken_for_an_empty_one(workbook, weight, message):
    path = workbook(Data=[[], HEADER, ["a", "b", 1], ["b", "c", weight]])
    with pytest.raises(gcm.InputError, match=f"sheet 'Data', row 4.*{message}"):
        gcm.read(path)
    assert len(edges(gcm.read(path, weight=""))) == 2


def test_a_merged_cell_holds_its_value_in_each_row(workbook):
    book = openpyxl.load_workbook(path := workbook(Data=[[], HEADER, ["a", "b", 2], [None, "c"], ["c", "d"]]))
    book["Data"].merge_cells("A3:A4")
    book["Data"].merge_cells("C3:C4")
    book.save(path)
    assert edges(gcm.read(path)) == {("all", "a", "b"): 2, ("all", "a", "c"): 2, ("all", "c", "d"): 1}


def test_a_stray_cell_in_the_far_corner_is_refused(workbook):
    book = openpyxl.load_workbook(path := workbook(Data=[HEADER, ["a", "b", 1]]))
    book["Data"]["XFD1000000"] = "oops"
    book.save(path)
    with pytest.raises(gcm.InputError, match="stray cells"):
        gcm.read(path)


def test_the_limit_on_cells_holds_for_the_whole_workbook(workbook, monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_CELLS", 5)
    with pytest.raises(gcm.InputError, match="takes the workbook past the limit"):
        gcm.read(workbook(a=[["x"]] * 3, b=[["x"]] * 3))


def test_sheets_of_nodes_and_matrices(workbook):
    graph = gcm.read(workbook(Nodes=[["Id", "Label"], [1, "Ann"], [3, "Cy"]], Edges=[HEADER, [1, 2, 1]]))
    assert (graph.nodes, graph.names, list(graph.views)) == (
        ["1", "2", "3"],
        {"1": "Ann", "3": "Cy"},
        ["all"],
    )
    rows = [
        ["Ties"],
        [None, None, "a", "b", "c"],
        [None, "a", 0, 1.5],
        [None, "b", 1.5, 0, 2],
        [None, "c", 0, 2],
    ]
    assert edges(gcm.read(workbook(Data=rows))) == {("all", "a", "b"): 1.5, ("all", "b", "c"): 2}


def test_a_folder_of_parquet_files(tmp_path):
    table = pa.table({"source": [1, 2], "target": [2, 3], "layer": ["calls", "mail"]})
    pq.write_to_dataset(table, folder := tmp_path / "edges", partition_cols=["layer"])
    (folder / "_SUCCESS").touch()
    assert edges(gcm.read(folder)) == {("calls", 1, 2): 1, ("mail", 2, 3): 1}
    pq.write_table(pa.table({"id": [1]}), folder / "nodes.parquet")
    with pytest.raises(gcm.InputError, match="different columns"):
        gcm.read(folder)


def test_parquet_uuids_lists_and_far_dates(parquet):
    a, b = (pa.array([UUID(int=n).bytes], pa.binary(16)) for n in (1, 2))
    far = pa.array([2**60], pa.timestamp("us"))
    assert gcm.read(parquet(source=a, target=b, seen=far)).nodes == [str(UUID(int=n)) for n in (1, 2)]
    assert groups(gcm.read(parquet(members=[["a, b", "c"], None]))) == {"all": [["a, b", "c"]]}


def test_parquet_keeps_integers_and_reads_null_as_a_missing_weight(parquet, saved):
    path = parquet(Source=pa.array([1, 2], pa.int32()), Target=[2, 2**60], layer=[5, 5], weight=[None, 0.5])
    expected = {("5", 1, 2): 1, ("5", 2, 2**60): 0.5}
    assert edges(gcm.read(path)) == expected
    assert edges(gcm.read(saved("t.parquet.gz", gzip.compress(path.read_bytes())))) == expected


def test_parquet_ids_of_mixed_types_meet_as_text(parquet, saved):
    path = parquet(source=pa.array(["1", "x"]).dictionary_encode(), target=[2.0, 1.0])
    assert gcm.read(path).nodes == ["1", "2", "x"]
    beside_text = gcm.read(parquet(source=[1], target=[2]), saved("more.csv", "source,target\n2,3\n"))
    assert beside_text.nodes == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"source": ["a"], "target": ["b"], "weight": [float("nan")]}, r"row 1 \('a' - 'b'"),
        ({"source": ["a", None], "target": ["b", "c"]}, "row 2: there is no source"),
        ({"source": [["a"]], "target": [["b"]]}, "not a Parquet table that can be read"),
        ({"source": [2.0**60], "target": [1.0]}, "too long to be exact"),
        ({"who": ["a"], "whom": ["b"]}, "--source and --target"),
    ],
)
def test_bad_parquet(parquet, columns, message):
    with pytest.raises(gcm.InputError, match=message):
        gcm.read(parquet(**columns))
