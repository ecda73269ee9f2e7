import shutil

import networkx as nx
import numpy as np
import pytest
from graphs import partition, sparse_groups
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

from planted import report
from planted.communities import recover

ATTACK = "</script><script>window.ran = true</script><img src=x onerror='window.ran = true'>"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def opened(browser, tmp_path):
    problems = []

    def open_page(graph, result, **options):
        (tmp_path / "report.html").write_text(report.page(graph, result, **options), encoding="utf-8")
        page = browser.new_page()
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(("data:", "file:")) or problems.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        return page

    yield open_page
    assert not problems


def test_the_page_shows_the_groups_searches_nodes_and_runs_no_name(opened):
    graph = nx.from_scipy_sparse_array(partition([30, 20, 25], 0.5, 0.03)[0])
    graph = nx.relabel_nodes(graph, {max(graph, key=graph.degree): ATTACK[:79]})
    page = opened(graph, recover(graph), title=ATTACK)
    assert page.inner_text(".verdict h2") == "3 real groups"
    assert page.locator("img").count() == 4
    assert page.locator("#groups tbody tr td:nth-child(2)").all_inner_texts() == ["30", "25", "20"]
    assert ATTACK[:79] in page.inner_text("#groups")
    page.fill("#search", "WINDOW")
    assert page.locator("#nodes td:first-child").all_inner_texts() == [ATTACK[:79]]
    assert page.evaluate("window.ran") is None


@pytest.mark.parametrize(
    ("snr", "k", "verdict"),
    [(0, None, "No groups"), (0, 2, "These 2 groups could be chance"), (3, None, "2 real groups")],
)
def test_a_large_graph_is_summarised_with_its_verdict(snr, k, verdict, opened):
    graph = sparse_groups(20_000, 2, 6, snr)[0]
    page = opened(graph, recover(graph, k))
    assert page.inner_text(".verdict h2") == verdict
    assert "each disc is a group" in page.inner_text("body")


def test_figures_draw_the_data_on_the_callers_axes():
    graph = partition([40, 60], 0.5, 0.02)[0]
    result, (left, middle, right) = recover(graph), Figure().subplots(1, 3)
    report.plot_adjacency(graph, result, left)
    image = left.images[0].get_array()
    assert image[:60, :60].mean() > 10 * image[:60, 60:].mean()
    report.plot_sizes(result, middle)
    assert [bar.get_height() for bar in middle.patches] == [60, 40]
    report.plot_spectrum(graph, right)
    assert np.sum(right.lines[0].get_xdata() > 1) == 1


def test_a_notebook_shows_names_as_text():
    html = recover(nx.relabel_nodes(nx.caveman_graph(3, 6), {0: "<b>"}))._repr_html_()
    assert "Found 3 groups" in html
    assert "&lt;b&gt;" in html
    assert "<b>" not in html
