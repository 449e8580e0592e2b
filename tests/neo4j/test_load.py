import gzip
import json
import re
import tomllib

import pytest
from typer.testing import CliRunner

import graphcomm as gcm
from graphcomm.cli import application
from tests.neo4j.graphs import edges, groups, links

pytestmark = pytest.mark.usefixtures("neo4j_environment")

DBLP = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE dblp SYSTEM "dblp.dtd">
<dblp>
<inproceedings key="v1"><author>Author &Auml;</author><author>Author B 0001</author>
  <title>On <i>x</i></title><booktitle>VLDB</booktitle><year>2001</year></inproceedings>
<inproceedings key="k1"><author>Author &Auml;</author><author>Author B 0002</author>
  <title>Second</title><booktitle>KDD</booktitle><year>2005</year></inproceedings>
<phdthesis key="t1"><author>Author B 0002</author><title>Third</title></phdthesis>
<www key="homepages/1"><author>Author B 0001</author><author>Alias</author></www>
</dblp>
"""


@pytest.fixture
def driver(blank_driver):
    return blank_driver


def command(*arguments, exit_code=0):
    outcome = CliRunner().invoke(application(), [*map(str, arguments), "--quiet"], catch_exceptions=False)
    assert outcome.exit_code == exit_code, outcome.output
    return outcome.stderr if exit_code else outcome.stdout


def read_back(driver, *arguments):
    """Load, and read the database with the job that the command prints."""
    return gcm.from_neo4j(driver, **tomllib.loads(command("load", *arguments)))


def saved(folder, text, name="table.csv"):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def count_nodes(driver):
    return driver.execute_query("MATCH (n) RETURN count(n)").records[0][0]


def test_dblp_loads_with_entities_and_namesakes_and_loads_again(driver, tmp_path):
    (file := tmp_path / "dblp.xml.gz").write_bytes(gzip.compress(DBLP.encode()))
    assert json.loads(command("load", file, "--json"))["created"] == {"nodes": 6, "relationships": 5}
    assert json.loads(command("load", file, "--json"))["created"] == {"nodes": 0, "relationships": 0}
    assert links(read_back(driver, file)) == {
        "VLDB": groups(["Author Ä", "Author B 0001"]),
        "KDD": groups(["Author Ä", "Author B 0002"]),
    }
    paper = driver.execute_query("MATCH (p:Paper {id: 'v1'}) RETURN properties(p)").records[0][0]
    assert paper == {"id": "v1", "title": "On x", "year": 2001, "venue": "VLDB"}
    constraints = driver.execute_query("SHOW CONSTRAINTS YIELD labelsOrTypes").records
    assert sorted(record[0] for record in constraints) == [["Author"], ["Paper"]]


def test_a_load_keeps_what_the_file_does_not_give(driver, tmp_path):
    driver.execute_query("CREATE (:Paper {id: 't1', venue: 'added by hand'})")
    command("load", saved(tmp_path, DBLP, "dblp.xml"))
    assert driver.execute_query("MATCH (p:Paper {id: 't1'}) RETURN p.venue").records[0][0] == "added by hand"


@pytest.mark.parametrize("flags", [("--venue", "kdd"), ("--years", "2002-")])
def test_dblp_is_filtered(driver, tmp_path, flags):
    assert list(read_back(driver, saved(tmp_path, DBLP, "dblp.xml"), *flags).views) == ["KDD"]
    assert count_nodes(driver) == 3


def test_the_dblp_sample_reads_back_as_the_file_does(driver, shared_data):
    file = shared_data / "formats" / "dblp" / "dblp_excerpt.xml"
    assert links(read_back(driver, file)) == links(gcm.read(file))


@pytest.mark.parametrize("flags", [(), ("--type", "KNOWS", "--split-by", "kind", "--label", "The `people`")])
def test_edges_add_up_once_however_often_they_are_loaded(driver, tmp_path, flags):
    rows = "source,target,view,weight\n007,7,a `b,2\n007,7,a `b,3\n7,007,a `b,\n7,007,电话,0.5\n7,NA,,1\n"
    for _ in range(2):
        graph = read_back(driver, saved(tmp_path, rows), *flags)
        assert graph.nodes == ["007", "7", "NA"]
        assert links(graph) == {"a `b": edges(("007", "7", 6)), "电话": edges(("007", "7", 0.5))}


@pytest.mark.parametrize(
    "rows",
    [
        "source,target\na,b\na,b\nb,c\n",
        "node,group\na,1\nb,1\nb,1\nc,2\n",
        "author,paper,venue\na,1,X\nb,1,X\nb,2,Y\nc,2,Y\n",
        "node,group,view,weight\na,1,X,2\nb,1,X,1\nb,1,X,2\nb,1,Y,1\nc,1,Y,1\n",
    ],
)
def test_a_table_reads_back_as_the_file_does(driver, tmp_path, rows):
    file = saved(tmp_path, rows)
    graph, expected = read_back(driver, file), gcm.read(file)
    assert (graph.nodes, links(graph)) == (expected.nodes, links(expected))


def stored(driver):
    records = driver.execute_query(
        "MATCH (n) OPTIONAL MATCH (n)-[r]->() RETURN properties(n), properties(r)"
    )[0]
    return sorted(str([sorted((each or {}).items()) for each in record]) for record in records)


@pytest.mark.parametrize("flags", [(), ("--type", "KNOWS")])
@pytest.mark.parametrize("may", ["source,target,weight\na,b,2\nb,c,1\n", "source,target\na,b\nb,c\n"])
def test_a_weight_is_replaced_only_with_overwrite(driver, tmp_path, may, flags):
    command("load", saved(tmp_path, may), *flags)
    before, june = stored(driver), saved(tmp_path, "source,target,weight\nx,y,1\nb,c,1\na,b,5\n")
    message = command("load", june, *flags, exit_code=3)
    assert re.search(r"1 'weight' .*'a' - 'b' with [12].*in this file with 5.*--overwrite", message)
    assert stored(driver) == before
    (note,) = json.loads(command("load", june, *flags, "--overwrite", "--json"))["notes"]
    assert note.startswith("Replaced 1 'weight'")
    assert links(read_back(driver, june, *flags)) == links(gcm.read(june))


def test_a_name_is_replaced_only_with_overwrite_and_gaps_are_filled(driver, tmp_path):
    driver.execute_query(
        "CREATE (:Author {id: 'Author B 0002', name: 'B'}), (:Paper {id: 'v1', title: ''}), "
        "(:Paper {id: 't1', title: 'Kept'})"
    )
    before, file = stored(driver), saved(tmp_path, DBLP.replace("Third", ""), "dblp.xml")
    assert re.search("loaded: 1 'name' of 'Author' [^;]*$", command("load", file, exit_code=3))
    assert stored(driver) == before
    notes = json.loads(command("load", file, "--overwrite", "--json"))["notes"]
    assert [note[:30] for note in notes] == [
        "1 publications have no venue; ",
        "Replaced 1 'name' of 'Author' ",
    ]
    titles = driver.execute_query("MATCH (p:Paper) RETURN p.title ORDER BY p.id").records
    assert [title for (title,) in titles] == ["Second", "Kept", "On x"]


def test_files_that_contradict_each_other_replace_nothing(driver, tmp_path):
    files = saved(tmp_path, DBLP, "a.xml"), saved(tmp_path, DBLP.replace("Second", "Other"), "b.xml")
    assert "'k1' with 'Second', and in this file with 'Other'" in command("load", *files, exit_code=2)
    assert not driver.execute_query("MATCH (p {title: 'Other'}) RETURN p").records


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ("source,target\na,b\na,b\n", "1 rows repeat an edge"),
        ("source,target,view\na,b,X\nb,c,\n", "1 rows have no 'view'"),
        ("node,group\na,1\na,1\nb,1\n", "1 rows repeat a membership"),
        ("node,group,view\na,1,X\nb,1,X\na,1,Y\nb,1,Y\n", "[view, group]"),
    ],
)
def test_what_a_load_alters_is_a_note_and_a_warning(driver, tmp_path, rows, note):
    outcome = CliRunner().invoke(application(), ["load", str(saved(tmp_path, rows)), "--quiet", "--json"])
    assert note in json.loads(outcome.stdout)["notes"][0]
    assert note in outcome.stderr


def test_a_view_called_star_is_only_itself(driver, tmp_path):
    file = saved(tmp_path, "source,target,view\na,b,*\nb,c,X\n")
    assert links(read_back(driver, file)) == links(gcm.read(file)) == links(gcm.from_neo4j(driver, "Node"))


def test_all_groups_are_loaded_and_their_limit_goes_to_the_job(driver, tmp_path):
    file = saved(tmp_path, "node,group\na,1\nb,1\nc,1\na,2\nb,2\n")
    assert links(read_back(driver, file, "--max-group-size", 2)) == {"all": groups("ab")}
    assert count_nodes(driver) == 5


def test_a_group_is_not_merged_with_its_namesake_in_another_view(driver, tmp_path):
    command("load", saved(tmp_path, "node,group,view\na,1,X\nb,1,X\n"))
    message = command("load", saved(tmp_path, "node,group,view\nc,1,Y\nd,1,Y\n"), exit_code=3)
    assert "'X', and in this file with 'Y'" in message
    assert count_nodes(driver) == 3


@pytest.mark.parametrize(
    ("name", "text", "flags", "message"),
    [
        ("table.csv", "source,target,weight\na,b,1\nb,c,-1\n", (), "weight"),
        ("table.csv", f"source,target\na,{'b' * 9000}\n", (), "longer than"),
        ("table.csv", "node,group\na,1\nb,1\n", ("--via", "Author"), "--via"),
        ("table.csv", "node,group,view\na,1,X\nb,1,X\n", ("--split-by", "id"), "--split-by"),
        ("dblp.xml", DBLP, ("--venue", "VLBD"), "did you mean 'VLDB'"),
        ("dblp.xml", DBLP, ("--venue", "KDD", "--venue", "VLBD"), "did you mean 'VLDB'"),
        ("dblp.xml", DBLP.replace(' key="t1"', ""), (), "has no key"),
        ("dblp.xml", DBLP, ("--years", "1900"), "no publication"),
    ],
    ids=range(8),
)
def test_bad_input_loads_nothing(driver, tmp_path, monkeypatch, name, text, flags, message):
    monkeypatch.setattr("graphcomm.neo4j.merging.BATCH_ROWS", 1)
    assert message in command("load", saved(tmp_path, text, name), *flags, exit_code=2)
    assert count_nodes(driver) == 0


def test_batches_shrink_to_fit_a_capped_server(capped_server, capped_driver, monkeypatch, tmp_path):
    for name, value in capped_server.environment.items():
        monkeypatch.setenv(name, value)
    file = saved(tmp_path, "source,target\n" + "".join(f"{node},{node + 1}\n" for node in range(4_000)))
    assert read_back(capped_driver, file).n_edges == 4_000
