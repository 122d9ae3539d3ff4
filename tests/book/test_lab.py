"""A chapter copied to a folder of its own, run in real JupyterLab."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect

from bookkit.contents import ROOT

CHAPTER = ROOT / "book/posteriors/03-gibbs-posterior.ipynb"
expect.set_options(timeout=60_000)  # the other workers keep the machine busy


@pytest.fixture
def lab(browser, tmp_path):
    shutil.copy(CHAPTER, tmp_path)
    private = ["CONFIG_DIR", "RUNTIME_DIR", "DATA_DIR"]
    environment = {**os.environ, **{f"JUPYTER_{name}": str(tmp_path / name) for name in private}}
    environment.pop("GIBBSBOOK_FIGURES", None)
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    server = subprocess.Popen(command, cwd=tmp_path, env=environment)
    try:
        deadline = time.monotonic() + 90
        while not (opened := list(tmp_path.glob("RUNTIME_DIR/jpserver-*-open.html"))):
            assert server.poll() is None and time.monotonic() < deadline, "JupyterLab did not start"
            time.sleep(0.2)
        time.sleep(1)
        info = json.loads(next(opened[0].parent.glob("jpserver-*.json")).read_text())
        page = browser.new_page(viewport={"width": 1200, "height": 20_000})  # every cell in view
        page.set_default_timeout(90_000)
        page.goto(f"{info['url']}lab/tree/{CHAPTER.name}?token={info['token']}")
        yield page
        page.close()
    finally:
        server.terminate()
        server.wait(60)


def test_theorems_render_solutions_fold_and_a_slider_moves(lab):
    session = "window.jupyterapp?.shell.currentWidget?.sessionContext"
    lab.wait_for_function(f"{session}?.session?.kernel?.status === 'idle'")
    lab.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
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
