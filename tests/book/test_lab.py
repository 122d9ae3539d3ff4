"""A chapter copied to a folder of its own, run in real JupyterLab."""

import shutil

import pytest
from lab_server import KERNEL_IS_IDLE, RUN_ALL, serving
from playwright.sync_api import expect

from bookkit.contents import ROOT

CHAPTER = ROOT / "book/posteriors/03-gibbs-posterior.ipynb"
expect.set_options(timeout=60_000)  # the other workers keep the machine busy


@pytest.fixture
def lab(browser, tmp_path):
    shutil.copy(CHAPTER, tmp_path)
    with serving(tmp_path) as address:
        page = browser.new_page(viewport={"width": 1200, "height": 20_000})  # every cell in view
        page.set_default_timeout(90_000)
        page.goto(address(CHAPTER.name))
        yield page
        page.close()


def test_theorems_render_solutions_fold_and_a_slider_moves(lab):
    lab.wait_for_function(KERNEL_IS_IDLE)
    lab.evaluate(RUN_ALL)
    expect(lab.locator(".jp-mod-error, [data-mime-type$='stderr']")).to_have_count(0)

    expect(lab.locator("strong", has_text="Theorem 3.3")).to_be_visible()
    expect(lab.locator(".jp-MarkdownOutput mjx-container").first).to_be_visible()
    expect(lab.locator("mjx-merror")).to_have_count(0)
    answer = lab.locator(".jp-MarkdownOutput p", has_text="The data have exactly cancelled")
    expect(answer).to_be_hidden()
    lab.locator("summary", has_text="Solution to Exercise 3.1").click()
    expect(answer).to_be_visible()

    explorer = lab.locator(".widget-vbox").first
    picture = explorer.locator("img")
    before = picture.get_attribute("src")
    explorer.locator(".noUi-handle").first.press("ArrowLeft")
    expect(picture).not_to_have_attribute("src", before)
    expect(explorer.locator(".widget-readout").first).to_have_text("0.1")
