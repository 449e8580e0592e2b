import os
import shutil

import networkx as nx
import pytest

import graphcomm as gcm
from graphcomm.synthetic.coauthors import coauthors


@pytest.fixture(scope="session")
def result():
    return gcm.detect(coauthors(1200).graph, resolution=3.0)


@pytest.fixture(scope="session")
def awkward_names():
    return [
        "</script><script>document.title='x'</script>",
        "<img src=x onerror=alert(1)>",
        r"$\frac{a$ & $b_$",
        "韩家炜",
        "<b>a</b> &amp; %{x}",
        "{{ 7 * 7 }} <!--",
        'Zoë "O\'Neil"',
    ]


@pytest.fixture(scope="session")
def awkward(awkward_names):
    """Each awkward name is a view, and the display name of a community's leader."""
    graphs = {}
    for name in awkward_names:
        G = graphs[name] = nx.ring_of_cliques(len(awkward_names), 8)
        for number, leader in enumerate(awkward_names):
            G.edges[8 * number, 8 * number + 2]["weight"] = G.edges[8 * number, 8 * number + 3]["weight"] = 2
            G.nodes[8 * number]["name"] = leader
        G.nodes[5]["name"] = "nul \x00 and half a pair \ud800"
    return gcm.detect(gcm.from_networkx(graphs), method="leiden", resolution=1.0, view_weights="equal")


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)
