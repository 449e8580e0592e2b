import gzip
import json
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


def test_a_group_is_not_merged_with_its_namesake_in_another_view(driver, tmp_path):
    command("load", saved(tmp_path, "node,group,view\na,1,X\nb,1,X\n"))
    message = command("load", saved(tmp_path, "node,group,view\nc,1,Y\nd,1,Y\n"), exit_code=2)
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
        ("dblp.xml", DBLP, ("--years", "1900"), "no publication"),
    ],
    ids=range(6),
)
def test_bad_input_loads_nothing(driver, tmp_path, name, text, flags, message):
    assert message in command("load", saved(tmp_path, text, name), *flags, exit_code=2)
    assert count_nodes(driver) == 0


def test_batches_shrink_to_fit_a_capped_server(capped_server, capped_driver, monkeypatch, tmp_path):
    for name, value in capped_server.environment.items():
        monkeypatch.setenv(name, value)
    file = saved(tmp_path, "source,target\n" + "".join(f"{node},{node + 1}\n" for node in range(4_000)))
    assert read_back(capped_driver, file).n_edges == 4_000
