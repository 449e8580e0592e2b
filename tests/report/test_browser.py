"""The report in a real, offline browser."""

import networkx as nx
import numpy as np
import pytest
from playwright.sync_api import expect

import graphcomm as gcm
from graphcomm.report import page as report_page


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's report. The test fails if the page errs, opens a dialog or asks for another file."""
    context = browser.new_context(offline=True)
    page, trouble, path = context.new_page(), [], tmp_path / "report.html"
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(path.as_uri()) or trouble.append(request.url))
    expect.set_options(timeout=30_000)

    def show(result, place="", **options):
        page.goto(f"{gcm.write_report(result, path, **options).as_uri()}#{place}")
        page.wait_for_selector("#bar")
        return page

    yield show
    context.close()
    assert trouble == []


def go(page, place):
    page.evaluate(
        "place => new Promise(done => { addEventListener('hashchange', done); location.hash = place })", place
    )


def drawn(page):
    expect(page.locator(".chart:not(:has(svg[viewBox]))")).to_have_count(0)


def column(page, table, number=1):
    return [text.strip() for text in page.locator(f"#{table} td:nth-child({number})").all_text_contents()]


def found(page, query, kind="nodes"):
    page.fill("#search", query)
    page.press("#search", "ArrowDown")
    return column(page, kind)


def named_cliques(names, **options):
    G = nx.ring_of_cliques(len(names), 5)
    nx.set_node_attributes(G, {5 * number: name for number, name in enumerate(names)}, "name")
    return gcm.detect(gcm.from_networkx(dict.fromkeys(["KDD", "PKDD"], G)), **options)


def test_a_reader_goes_from_the_map_to_a_member_and_back(show, result):
    text = {node: f"topic{label}" for node, label in zip(result.nodes, result.labels, strict=True)}
    page = show(result, text=text)
    assert "Panels" in page.inner_text(".finding")
    drawn(page)
    page.locator(".scatterlayer .point").nth(1).click(force=True)
    expect(page.locator("h1")).to_have_text("Community 1 topic1")
    members = result.members(1)
    drawn(page)
    assert page.locator(".scatterlayer .trace:last-child .point").count() == len(members)

    while (more := page.locator("#members + .more button")).count():
        more.click()
    page.reload()
    page.wait_for_selector("#members")
    assert sorted(column(page, "members")) == sorted(members)
    link = page.locator("#members td:first-child a").last
    name = link.inner_text()
    link.scroll_into_view_if_needed()
    scrolled = page.evaluate("scrollY")
    link.press("Enter")
    expect(page.locator("h1")).to_have_text(name)
    assert [int(cell.split()[0]) for cell in column(page, "why")] == list(result.explain(name).index[:8])
    page.go_back()
    expect(page.locator("h1")).to_contain_text("Community 1")
    assert page.evaluate("scrollY") == scrolled > 0

    go(page, "communities")
    table, parent = result.describe(), -1
    while len(parts := table[table["parent"] == parent]):
        link = page.locator(":is(#communities, #parts) td:first-child a").first
        parent = int(link.inner_text().split()[0])
        assert parts.loc[parent, "size"] == parts["size"].max()
        link.click()
        expect(page.locator("h1 .id")).to_have_text(f"Community {parent}")

    go(page, "views")
    views = column(page, "views")
    shared = (result.view_labels[views[0]] != -1) & (result.view_labels[views[1]] != -1)
    assert page.locator(".matrix small").first.inner_text() == f"{shared.sum():,}"
    page.select_option("[aria-label='View 1']", "Panels")
    assert page.locator(".columns a").first.inner_text() == "Panels"
    assert "view1=Panels" in page.url

    page.set_viewport_size({"width": 390, "height": 800})
    for place in (
        "overview",
        "communities",
        "community?id=0",
        "nodes",
        f"node?id={name}",
        "views",
        "view?name=Panels",
    ):
        go(page, place)
        drawn(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_search_takes_names_typed_plainly_and_in_any_order(show):
    long = [f"{'Institute of ' * 6}{word}{' and so on' * 6}" for word in ("Maps", "Mops")]
    names = ["Søren Łukasz Weiß", "Jiawei Han", "Johan Hanson", "韩家炜", "Zoë O'Neil", *long]
    page = show(named_cliques(names), "nodes")
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()
    for query, expected in {
        "soren lukasz weiss": names[:1],
        "HAN, Jiawei": names[1:2],
        "han": names[1:3],
        "家炜": names[3:4],
        "zoe oneil": names[4:5],
        "ukas": names[:1],
        "mops": long[1:],
        "nobody": [],
    }.items():
        assert found(page, query) == expected
    assert found(page, "kdd", "views") == ["KDD"]
    assert found(page, "#3", "communities") == ["3"]
    page.press("#search", "Enter")
    expect(page.locator("h1 .id")).to_have_text("Community 3")


def test_names_stay_text(show, awkward, awkward_names):
    page = show(awkward, text=dict.fromkeys(awkward.nodes, awkward_names))
    drawn(page)
    assert {name for name in awkward_names if len(name) <= 24} <= set(
        page.locator(".chart text").all_text_contents()
    )
    for name in awkward_names:
        assert found(page, name)[0] == name
        page.click("#nodes a")
        expect(page.locator("h1")).to_have_text(name)
        assert found(page, name, "views")[0] == name
        page.click("#views a")
        expect(page.locator("h1")).to_have_text(name)
        assert page.locator("img").count() == 0


def test_changes_say_from_where_to_where_with_ids_of_64_bits(show):
    big = 2**62 + 1
    # The first two cliques were one community, and the third was two.
    previous = {node: big + np.searchsorted([10, 13, 15], node, "right").item() for node in range(20)}
    result = named_cliques(list("abcd"), method="leiden", resolution=1.0, previous=previous, warm_start=False)
    page = show(result, "changes")
    moves = zip(column(page, "movers", 2), column(page, "movers", 3), strict=True)
    assert sorted((int(a.split()[0]), int(b.split()[0])) for a, b in moves) == sorted(
        zip(result.changes.moved_from, result.labels[result.changes.moved_nodes], strict=True)
    )
    assert f"5 stayed in {big}" in page.inner_text("#split")
    assert f"5 to {result.changes.new[0]}" in page.inner_text("#split")
    assert f"2 from {big + 2}" in page.inner_text("#merged")
    page.click("#ended a")
    expect(page.locator(".finding")).to_contain_text("has ended")
    assert len(column(page, "movers")) == 2


def test_a_split_shows_in_the_timeline_and_in_its_members_pages(show):
    together = nx.disjoint_union(nx.complete_graph(24), nx.complete_graph(10))
    apart = nx.disjoint_union_all(map(nx.complete_graph, [14, 10, 10]))
    steps = {"9": together, "10": together, "11": apart, "12": apart}
    result = gcm.detect(gcm.from_networkx(steps), steps=True)
    before, after = (result.view_labels[step][20] for step in ("9", "12"))
    page = show(result, "timeline")
    assert column(page, "events") == ["11"]
    assert column(page, "events", 3)[0].startswith(f"Split from Group {before}")
    page.click("#events a")
    expect(page.locator("h1")).to_have_text(f"Group {after}")
    assert sorted(map(int, column(page, "members"))) == list(range(14, 24))
    go(page, "node?id=20")
    assert column(page, "stays") == ["9 to 10", "11 to 12"]
    go(page, "views")
    assert column(page, "views") == list(steps)


def test_a_loaded_result_that_is_cut_says_what_it_lacks(show, result, tmp_path, monkeypatch):
    result.save(tmp_path / "saved")
    loaded = gcm.load(tmp_path / "saved")
    monkeypatch.setattr(report_page, "MOST_BYTES", len(report_page._plotly()) + 14_000)
    page = show(loaded, "nodes")
    assert f"of the {len(result.nodes):,} nodes" in page.inner_text(".cut")
    page.click("#nodes a")
    expect(page.locator("main")).to_contain_text("no edges to explain")
    for place, words in {
        "views": "only the counts of shared nodes",
        "community?id=0": f"of the {len(result.members(0))} members",
        "node?id=nobody": "leaves out some",
    }.items():
        go(page, place)
        assert words in page.inner_text("main")
