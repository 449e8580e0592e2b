import bz2
import csv
import gzip
import io
import lzma
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import graphcomm as gcm
from graphcomm.files import rows, streams
from tests.files.graphs import edges, groups

CLEAN = "source,target,view,weight\n007,7,calls,1.5\nNA,null,calls,2\nZoë Li,7,mail,1250.25\n"
EDGES = {("calls", "007", "7"): 1.5, ("calls", "NA", "null"): 2, ("mail", "7", "Zoë Li"): 1250.25}
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

AS_SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "points between thousands": GERMAN.replace("1250", "1.250"),
    "spaces between thousands": GERMAN.replace("1250", "1\u202f250"),
    "commas between thousands": CLEAN.replace("1250.25", '"1,250.25"'),
    "sep line": "sep=;\n" + GERMAN,
    "padding": CLEAN.replace(",", " , "),
    "padding before quotes": CLEAN.replace(",7,", ', "7",'),
    "header in words": " Source ID ,TARGET_NODE,Layer,Weight (kg)\n" + BODY,
    "titles": "Calls from May to June\nExported by,the office\n,,,\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "trailing delimiters": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "comments": "# made by hand, on Monday\n" + CLEAN + "# the end, at last\n",
    "commented header": "#" + CLEAN,
    "repeated header": CLEAN.replace("NA,", f"\ufeff{HEADER}\nNA,"),
    "ruled": HEADER + "\n---,---,---,---\n" + BODY,
    "total": CLEAN + "Total,,,1253.75\n",
    "index column": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "cell of two lines": HEADER + ",note\n" + BODY.replace("\n", ',"one\ntwo"\n'),
    "spaces": '# source target view weight\n007  7\tcalls 1.5\n NA null calls 2 \n"Zoë Li" 7 mail 1250.25\n',
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_table_as_people_save_it_gives_the_clean_result(saved, form):
    graph = gcm.read(saved("edges.csv", AS_SAVED[form]))
    assert edges(graph) == EDGES
    assert graph.nodes == ["007", "7", "NA", "Zoë Li", "null"]


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("edges.csv", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("suffix", "pack"), [("gz", gzip.compress), ("bz2", bz2.compress), ("XZ", lzma.compress), ("zip", zipped)]
)
def test_compressed_files_are_read_and_cut_ones_refused(saved, suffix, pack):
    packed = pack(CLEAN.encode())
    assert edges(gcm.read(saved(f"e.csv.{suffix}", packed))) == EDGES
    with pytest.raises(gcm.InputError, match="cannot read"):
        gcm.read(saved(f"e.csv.{suffix}", packed[:-12]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(saved, encoding):
    path = saved("e.csv", CLEAN.encode(encoding))
    with pytest.raises(gcm.InputError, match=f"line {4 if encoding == 'cp1252' else 1}: .*--encoding"):
        gcm.read(path)
    assert edges(gcm.read(path, encoding=encoding)) == EDGES


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("From,To\na,b\n", {}, {("all", "a", "b"): 1}),
        ("author1,author2,count\na,b,3\n", {}, {("all", "a", "b"): 3}),
        ("start,end,source,target\n1,2,a,b\n", {}, {("all", "a", "b"): 1}),
        ("source_name,source_id,target_name,target_id\nx,a,y,b\n", {}, {("all", "a", "b"): 1}),
        ("Source,Target,Type,Kind\na,b,Undirected,calls\n", {}, {("calls", "a", "b"): 1}),
        (":START_ID,:END_ID,:TYPE,weight:float\na,b,KNOWS,2\n", {}, {("KNOWS", "a", "b"): 2}),
        (
            "Wer,Wen,Wie,Oft\na,b,c,2\n",
            {"source": "wer", "target": "WEN", "view": "Wie", "weight": 4},
            {("c", "a", "b"): 2},
        ),
        ("source,target,view,weight\na,b,c,x\n", {"view": "", "weight": ""}, {("all", "a", "b"): 1}),
        ("source,target\na,b\n", {"weight": "weight"}, {("all", "a", "b"): 1}),
        ("source,target,weight\na,b,\nb,c,0\nb,a,2\nc,d\n", {}, {("all", "a", "b"): 3, ("all", "c", "d"): 1}),
        ("source,target,weight\na,b,1.234\n", {}, {("all", "a", "b"): 1.234}),
        ("source;target;weight\na;b;1.234\n", {"decimal": ","}, {("all", "a", "b"): 1234}),
        (
            "source;target;weight\na;b;1,234\nb;c;0,5\n",
            {},
            {("all", "a", "b"): 1.234, ("all", "b", "c"): 0.5},
        ),
        ("source,target\n#python,#rust\n", {}, {("all", "#python", "#rust"): 1}),
        ("source,target\n1,2.0\n2,3.0\n", {}, {("all", "1", "2"): 1, ("all", "2", "3"): 1}),
        ("source,target\n1,1.0\n1.0,1\n", {}, {("all", "1", "1.0"): 2}),
        ("source,target\nZoë L,a\na,Zoe\u0308\xa0L\n", {}, {("all", "Zoë L", "a"): 2}),
        ("source,target\nZoe\u0308,a\n", {}, {("all", "Zoe\u0308", "a"): 1}),
        ("# FromNodeId\tToNodeId\n1\t2\n", {}, {("all", "1", "2"): 1}),
        ("% no header\n1 2 0.5\n", {}, {("all", "1", "2"): 0.5}),
        ("1;2;0,5\n", {}, {("all", "1", "2"): 0.5}),
        ("user1,user2\nuser2,user3\n", {}, {("all", "user1", "user2"): 1, ("all", "user2", "user3"): 1}),
        ("a,b,calls\n", {"header": False}, {("calls", "a", "b"): 1}),
        ("9,1,2,5\n", {"view": 1, "source": 2, "target": 3}, {("9", "1", "2"): 1}),
        ("who,whom\na,b\n", {"source": 1, "target": 2, "header": True}, {("all", "a", "b"): 1}),
        ("source:target\na:b\n", {"delimiter": ":"}, {("all", "a", "b"): 1}),
    ],
)
def test_columns_and_cells_mean_what_they_should(saved, text, options, expected):
    assert edges(gcm.read(saved("e.csv", text), **options)) == expected


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no rows"),
        ("source,target\n", {}, "has no edges"),
        ("who,whom\na,b\n", {}, "'who', 'whom'.*--source and --target"),
        ("who,whom\na,b\n", {"source": 1, "target": 2}, "--header"),
        ("source:target\na:b\n", {}, "one column.*--delimiter"),
        ("1,2,3,4\n", {}, "4 columns and no header"),
        ("source,target,layer,type\na,b,c,d\n", {}, "'layer', 'type'; choose with --view"),
        ("source,target,source\na,b,c\n", {}, "choose with --source"),
        ("source,target\na,b\n", {"weight": "cost"}, "'cost' is not there"),
        ("source,target\na,b\n\nc,\n", {}, "line 4: there is no target"),
        ("source,target,weight\na,b,1,5\n", {}, "line 2: 4 cells"),
        ('source,target,note\na,b,"open\nc,d,x\n', {}, "line 2: a quote is never closed"),
        ('source,target,note\na,b,"open\nc,d,"x"\n', {}, "line 2: a quote is never closed"),
        ('source,target\na,b\nc,"d', {}, "line 3: a quote is never closed"),
        ("source;target;weight\na;b;1\nb;c;1.234\n", {}, r"line 3 .*'1\.234'.*--decimal"),
        ('source,target,weight\na,b,"1,234"\n', {}, "line 2 .*--decimal"),
        ("source;target;weight\na;b;1.5\nb;c;2,5\n", {}, "line 3 .*another decimal mark"),
        *[
            (f"Title\nsource,target,view,weight\n\na,b,v,{weight}\n", {}, r"line 4 \('a' - 'b' in view 'v'\)")
            for weight in ("NaN", "inf", "-1", "1e999", "heavy", "0x10")
        ],
        ("source,target\na,b\n", {"sheet": "x"}, "sheet does not apply"),
        ("source,target\na,b\n", {"sorce": "x"}, "did you mean 'source'"),
        ("source,target\na,b\n", {"source": "source", "node": "target"}, "not both"),
        ("source,target\na,b\n", {"encoding": "klingon"}, "is unknown"),
        ("source,target\na,b\n", {"format": "docx"}, "no format 'docx'"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(saved, text, options, message):
    with pytest.raises(gcm.InputError, match=message):
        gcm.read(saved("e.csv", text), **options)


def test_memberships(saved):
    path = saved("m.csv", "Author ID,Paper,Venue\na,p,VLDB\nb,p,VLDB\nc,q,KDD\nb,q,KDD\nd,r,KDD\n")
    graph = gcm.read(path)
    assert groups(graph) == {"KDD": [["b", "c"]], "VLDB": [["a", "b"]]}
    assert graph.nodes == ["a", "b", "c", "d"]
    assert groups(gcm.read(path, node="paper", group="author id", view="")) == {"all": [["p", "q"]]}


def test_an_apoc_export_keeps_node_and_edge_properties_apart(saved):
    text = (
        '"_id","_labels","name","type","weight","_start","_end","_type","type","weight"\n'
        '"1",":P","one","x","80",,,,,\n"2",":P","","x","70",,,,,\n"3",":P","alone","x","",,,,,\n'
        ',,,,,"1","2","KNOWS","old","0.5"\n'
    )
    graph = gcm.read(saved("apoc.csv", text))
    assert edges(graph) == {("KNOWS", "1", "2"): 0.5}
    assert (graph.nodes, graph.names) == (["1", "2", "3"], {"1": "one", "3": "alone"})


def test_an_apoc_export_with_tidied_names_keeps_its_nodes(saved):
    graph = gcm.read(saved("apoc.csv", "Id,Labels,Name,Start,End,Type\n3,:P,alone,,,\n,,,1,2,KNOWS\n"))
    assert (graph.nodes, graph.names) == (["1", "2", "3"], {"3": "alone"})


def test_apoc_types_are_views_however_many_nodes_come_first(saved):
    nodes = "".join(f"{n},,,\n" for n in range(200))
    assert list(gcm.read(saved("apoc.csv", f"_id,_start,_end,_type\n{nodes},1,2,DIRECTED\n")).views) == [
        "DIRECTED"
    ]


def test_guesses_and_omissions_are_noted(saved):
    notes = " ".join(gcm.read(saved("e.csv", "Title\nfrom,to,cost\nBob,bob,1\n")).notes)
    for expected in ("left out 1 row of", "only in case"):
        assert expected in notes
    assert "read as source, view, target" in gcm.read(saved("e.txt", "a x b\nb x c\n")).notes[0]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", [CLEAN, "Source,Target,Type,Id,Weight\na,b,Directed,0,1\n", "1 2 0.5\n"])
def test_an_ordinary_read_only_logs_its_columns(saved, text, caplog):
    caplog.set_level("INFO", "graphcomm")
    assert gcm.read(saved("e.csv", text)).notes == ()
    assert "as weight" in caplog.text


def test_a_pair_of_scores_does_not_outrank_members_and_groups(saved):
    assert groups(gcm.read(saved("t.csv", "user,event,score1,score2\na,e,1,2\nb,e,2,3\n"))) == {
        "all": [["a", "b"]]
    }


@pytest.mark.parametrize("mark", "|;")
def test_openalex_authors_between_either_mark(saved, mark):
    text = f'title,authorships.author.display_name\nT,"Roe, A.{mark}Bo Poe"\n'
    assert groups(gcm.read(saved("t.csv", text))) == {"all": [["Bo Poe", "Roe, A."]]}


def test_limits(saved):
    with pytest.raises(gcm.InputError, match="30,001 columns"):
        gcm.read(saved("e.csv", "1," * 30_000 + "1"))
    with pytest.raises(gcm.InputError, match="line 2: the line is longer"):
        gcm.read(saved("e.csv", "source,target\na," + "b" * streams.MAX_LINE))
    bomb = gzip.compress(b"source,target\n")
    bomb += gzip.compress((b"a" * 10_000 + b",b\n") * 1000) * 100
    with pytest.raises(gcm.InputError, match="250 times its size"):
        gcm.read(saved("e.csv.gz", bomb))


ids = st.text('ab ,;"\n#é', min_size=1, max_size=4).map(lambda text: f"x{text}x")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(ids, ids, st.integers(1, 9)), min_size=1), st.sampled_from(",;\t"), st.integers(1, 60)
)
def test_any_text_survives_any_division_into_blocks(saved, monkeypatch, table, delimiter, block):
    monkeypatch.setattr(streams.Text.block, "__defaults__", (block,))
    monkeypatch.setattr(rows._Encoder, "due", True)
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("source", "target", "weight"), *table])
    expected = gcm.from_edges([{"source": a, "target": b, "weight": weight} for a, b, weight in table])
    assert edges(gcm.read(saved("e.csv", text.getvalue()))) == edges(expected)
