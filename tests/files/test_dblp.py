import gzip

import pytest

import graphcomm as gcm
from graphcomm.files.bibliographies.dblp import Publication, publications
from tests.files.graphs import groups

DBLP = """<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE dblp SYSTEM "dblp-2023-06-28.dtd">
<dblp>
<inproceedings key="conf/a"><author>author &Ouml; 0001</author><author>author &Ouml; 0002</author>
<title>On <i>k</i>-cores of H<sub>2</sub>O &amp; more.</title><year>2005</year>
<booktitle>SIGMOD Conference</booktitle></inproceedings>
<article key="journals/b"><author>author é</author><author>author &Ouml; 0001</author>
<title>B</title><year>2015</year><journal>TODS</journal></article>
<phdthesis key="phd/c"><author>author 3</author><title>C</title></phdthesis>
<proceedings key="conf/d"><editor>editor 1</editor><booktitle>SIGMOD Conference</booktitle></proceedings>
<www key="homepages/e"><author>author 4</author><author>an alias</author></www>
</dblp>"""


@pytest.fixture
def dblp(saved):
    return saved("dblp.xml.gz", gzip.compress(DBLP.encode("latin-1")))


def test_publications_need_no_dtd(dblp):
    first, second, third = publications(dblp)
    authors = ("author Ö 0001", "author Ö 0002")
    assert first == Publication("conf/a", "On k-cores of H2O & more.", 2005, "SIGMOD Conference", authors)
    assert second.authors[0] == "author é"
    assert (third.year, third.venue) == (None, None)


def test_filters(dblp):
    assert [p.key for p in publications(dblp, venues=["tods"])] == ["journals/b"]
    assert [p.key for p in publications(dblp, years=range(2000, 2010))] == ["conf/a"]
    with pytest.raises(gcm.InputError, match="did you mean 'SIGMOD Conference'"):
        list(publications(dblp, venues=["SIGMOD"]))
    with pytest.raises(gcm.InputError, match="in those years"):
        gcm.read(dblp, years=1990)


def test_a_view_per_venue_or_year(dblp):
    graph = gcm.read(dblp)
    assert len(graph.nodes) == 4
    assert groups(graph)["TODS"] == [["author Ö 0001", "author é"]]
    assert list(graph.views) == ["SIGMOD Conference", "TODS"]
    assert list(gcm.read(dblp, view="year").views) == ["2005", "2015"]


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("name", ["author 1", "author &Ouml;"])
def test_records_without_a_root(saved, copies, name):
    with pytest.raises(gcm.InputError, match="root element"):
        gcm.read(saved("part.xml", f'<article key="a"><author>{name}</author></article>\n' * copies))
