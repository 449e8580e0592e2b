"""The report in a real, offline browser."""

import pytest

import graphcomm as gcm

ROWS = "#communities tbody tr:visible"


@pytest.fixture
def show(browser, tmp_path):
    """Open a result's report. The test fails if the page errs, opens a dialog or asks for another file."""
    context = browser.new_context(offline=True)
    page, trouble, path = context.new_page(), [], tmp_path / "report.html"
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))

    def show(result):
        page.goto(gcm.write_report(result, path).as_uri())
        return page

    yield show
    context.close()
    assert trouble == []


def test_a_reader_can_find_any_member_and_look_up_a_disc(show, result):
    page = show(result)
    assert page.locator("figure svg").count() == 6
    assert "Panels" in page.inner_text(".finding")
    assert page.locator(ROWS).count() == 15
    page.click("#more")
    assert page.locator(ROWS).count() == result.n_communities

    position = max(range(len(result.nodes)), key=lambda at: len(result.nodes[at]))
    page.fill("#search", result.nodes[position].upper())
    assert page.inner_text("#found") == f"{result.nodes[position]} → {result.labels[position]}"
    assert page.get_attribute(ROWS, "data-id") == str(result.labels[position])
    page.fill("#search", "nobody")
    assert (page.inner_text("#found"), page.locator(ROWS).count()) == ("Nothing found", 0)

    page.click("#disc-1")
    assert page.locator(ROWS).count() == 1
    assert page.inner_text(f"{ROWS} td:nth-child(2)") == str((result.labels == 1).sum())

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_names_stay_text(show, awkward, awkward_names):
    page = show(awkward)
    assert page.title() == "Communities"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    drawn = page.locator("#map text").all_text_contents()
    for name in awkward_names:
        page.fill("#search", name)
        assert page.inner_text("#found").startswith(f"{name} → ")
        assert name in page.inner_text("#communities tbody")
        assert name in drawn or len(name) > 22
    page.fill("#search", "zoe")
    assert "Zoë" in page.inner_text("#found")


def test_ids_of_64_bits_are_not_rounded(show, awkward):
    previous = {node: 2**62 + 1 + node // 8 for node in awkward.nodes}
    page = show(gcm.detect(awkward.graph, method="leiden", previous=previous))
    page.fill("#search", "韩")
    assert page.inner_text("#found") == f"韩家炜 → {2**62 + 4}"
