import json

import pytest

import graphcomm as gcm
from graphcomm.files import read_rows
from tests.files.graphs import groups


def work(number, venue, year, *authors):
    return {
        "id": f"https://openalex.org/W{number}",
        "publication_year": year,
        "primary_location": {"source": {"display_name": venue}},
        "authorships": [{"author": {"id": id, "display_name": name}} for id, name in authors],
    }


ROE, POE, LEE = ("A1", "Roe, Ann"), ("A2", "Pöe, Bo"), (None, "Lee, Cy")
WORKS = [work(1, "X & Y Letters", 2019, ROE, POE), work(2, "Z", 2021, POE, LEE)]
EXPORTS = {
    "scopus.csv": """\
Authors,Author full names,Author(s) ID,Title,Year,Source title,Funding Text 1,Funding Text 2,Source,EID
Roe A.; Pöe B.,"Roe, Ann (10001); Pöe, Bo (10002)",10001; 10002,One,2019,X & Y Letters,,,Scopus,2-s2.0-1
Pöe B.; Lee C.,"Pöe, Bo (10002); Lee, Cy (10003)",10002;10003;,Two,2021,Z,,,Scopus,2-s2.0-2
[No author name available],,[No author id available],Front,2021,Z,,,Scopus,2-s2.0-3
""",
    "openalex.csv": """id,type,publication_year,primary_location.source.display_name,\
authorships.author.id,authorships.author.display_name
https://openalex.org/W1,article,2019,X & Y Letters,A1|A2,"Roe, Ann|Pöe, Bo"
https://openalex.org/W2,article,2021,Z,A2|None,"Pöe, Bo|Lee, Cy"
""",
    "page.json": json.dumps({"meta": {"count": 2}, "results": WORKS}, indent=1),
    "works.jsonl": "\n".join(map(json.dumps, WORKS)),
    "tabs.txt": "PT\tAU\tAF\tTI\tSO\tPY\tUT\n"
    'J\tRoe, A; Pöe, B\tRoe, Ann; Pöe, Bo\t"One\tX & Y Letters\t2019\tWOS:1\t\n'
    "J\tPöe, B; Lee, C\tPöe, Bo; Lee, Cy\tTwo\tZ\t2021\tWOS:2\t\n",
    "savedrecs.txt": "FN Web of Science\nVR 1.0\nPT J\nAU Roe, A\n   Pöe, B\nAF Roe, Ann\n"
    "   Pöe, Bo\nSO X & Y\n   Letters\n"
    "PY 2019\nER\n\nPT J\nAU Pöe, Bo\n   Lee, Cy\nSO Z\nPY 2021\nER\n\nEF",
    "export.ris": "TY  - JOUR\nAU  - Roe, Ann\nAU  - Pöe, Bo\nA2  - Editor, An\n"
    "JO  - X & Y Letters\nPY  - 2019/01/02/\nER  - \n\n"
    "TY  - CONF\nA1  - Pöe, Bo\nA1  - Lee, Cy\nT2  - Z\nY1  - 2021\nER  -\n",
    "refs.bib": r"""@string{x = "X \& Y"}
@Article{Same, Author = {Ann Roe and
  P{\"o}e, Bo and others}, journal = x # { {L}etters}, year = 2019}
@inproceedings{Same, author = "Bo P\"{o}e and Lee, Cy", crossref = {z}}
@proceedings{z, editor = {An Editor}, title = {Z}, year = {2021}}
""",
}


def named_groups(graph):
    return {
        view: [sorted(graph.names.get(node, node) for node in group) for group in found]
        for view, found in groups(graph).items()
    }


@pytest.mark.parametrize("name", EXPORTS)
def test_every_export_gives_the_same_coauthors(saved, name):
    path = saved(name, EXPORTS[name])
    first, second = [["Pöe, Bo", "Roe, Ann"]], [["Lee, Cy", "Pöe, Bo"]]
    assert named_groups(graph := gcm.read(path)) == {"X & Y Letters": first, "Z": second}
    assert len(graph.nodes) == 3
    assert named_groups(gcm.read(path, view="year")) == {"2019": first, "2021": second}
    assert (
        named_groups(gcm.read(path, years=2021)) == named_groups(gcm.read(path, venues="z")) == {"Z": second}
    )
    assert list(gcm.read(path, view="").views) == ["all"]
    assert read_rows(path).table["time"].tolist() == ["2019", "2019", "2021", "2021"]
    with pytest.raises(gcm.InputError, match="did you mean 'X & Y Letters'"):
        gcm.read(path, venues="Letters")


def test_ids_tell_namesakes_apart(saved):
    path = saved("s.csv", 'Authors,Author(s) ID,Title\n"Li, Y., Li, Y., Roe, A.B.",1;2;3;,One\n')
    assert gcm.read(path).names == {"1": "Li, Y.", "2": "Li, Y.", "3": "Roe, A.B."}
    assert gcm.read(path, members="Authors").nodes == ["Li, Y.", "Roe, A.B."]


def test_batches_of_an_export_share_their_views_and_count_a_publication_once(saved):
    header = "Authors,Title,Journal\n"
    files = (
        saved("1.csv", header + "a; b,One,X\n"),
        saved("2.csv", header + "a; b,One,X\nb; c,Two,X\nc; d,Two,Y\n"),
    )
    assert groups(gcm.read(files)) == {"X": [["a", "b"], ["b", "c"]], "Y": [["c", "d"]]}
    assert groups(gcm.read(files, venues="Y")) == {"Y": [["c", "d"]]}
    assert list(gcm.read(dict(zip("pq", files, strict=True))).views) == ["p:X", "q:X", "q:Y"]


@pytest.mark.parametrize("cell", ["a;b;c", "a | b | c", "a and b and c", "a, b, c", "['a', 'b', 'c']"])
def test_any_table_can_have_members_in_one_cell(saved, cell):
    path = saved("t.csv", f'Room,Who,Kind\n1,"{cell}",talk\n2,d,talk\n')
    assert groups(gcm.read(path, members="who")) == {"talk": [["a", "b", "c"]]}
    assert groups(gcm.read(path, members="who", group="kind", view="")) == {"all": [["a", "b", "c", "d"]]}


def test_a_stray_brace_in_an_abstract_loses_no_publication(saved):
    entry = "@ARTICLE{a,\nauthor={Roe, A. and Poe, B.},\njournal={X},\nyear={2020},\nabstract={ {open},\n}\n"
    assert groups(gcm.read(saved("s.bib", entry))) == {"X": [["Poe, B.", "Roe, A."]]}


@pytest.mark.parametrize(
    ("name", "text", "options", "message"),
    [
        ("t.ris", "TY  - JOUR\nAU  - a\nER  - \nTY  - JOUR\nAU  - b\n", {}, "2 and 1 of those"),
        ("t.ris", "TY  - JOUR\nTI  - a\nER  - \n", {}, "no record has authors"),
        ("t.bib", "\n@article{a, author={b}\n@article{c, author={d}}", {}, "line 2: this entry is not valid"),
        ("t.bib", "@string{a={ha}}" + "@string{a = a # a}" * 40, {}, "expand to over 10 times"),
        ("t.csv", "source,target\na,b\n", {"years": 2020}, "years applies only to bibliographies"),
        ("t.csv", "who,what\na;b,c\n", {"members": "whom"}, "--members 'whom' do"),
        ("t.csv", "who,n\na;b,1\n", {"members": "who", "weight": "n"}, "have no weights"),
    ],
)
def test_what_is_wrong_is_named(saved, name, text, options, message):
    with pytest.raises(gcm.InputError, match=message):
        gcm.read(saved(name, text), **options)
