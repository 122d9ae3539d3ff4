"""How long a reader waits in a real browser: for a slider to answer, and for a chapter to run."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright

# From a key going down to the first frame that is painted after the new picture is decoded.
_WATCH = """box => { window.answered = new Promise(done => {
  const before = box.querySelector("img").src;
  let start;
  window.addEventListener("keydown", event => start = event.timeStamp, { once: true, capture: true });
  const watcher = new MutationObserver(async () => {
    const picture = box.querySelector("img");
    if (!picture || picture.src === before) return;
    watcher.disconnect();
    await picture.decode();
    requestAnimationFrame(() => done((performance.now() - start) / 1000));
  });
  watcher.observe(box, { subtree: true, childList: true, attributes: true });
}); }"""
_SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext"


@contextmanager
def _browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def _move(page: Page, explorer: Locator, handle: str) -> float:
    """The median wait over five moves of an explorer's first slider."""
    slider, waits = explorer.locator(handle).first, []
    at_start = "e => (e.value ?? e.getAttribute('aria-valuenow')) == 0"
    keys = ["ArrowRight", "ArrowLeft"][:: 1 if slider.evaluate(at_start) else -1]
    explorer.scroll_into_view_if_needed()
    for step in range(5):
        page.wait_for_timeout(100)
        explorer.evaluate(_WATCH)
        slider.press(keys[step % 2])
        waits.append(page.evaluate("window.answered"))
    return statistics.median(waits)


def on_the_page(site: Path) -> float:
    """The wait for the slowest explorer of the built site."""
    waits = []
    with _browser() as browser:
        page = browser.new_page()
        for path in site.glob("book/*/[0-9]*.html"):
            page.goto(path.as_uri())
            page.wait_for_selector("html[data-ready]", state="attached")
            waits += [_move(page, box, "input") for box in page.locator(".gb-explorer").all()]
    return max(waits)


@contextmanager
def _lab(folder: Path) -> Iterator[dict[str, str]]:
    settings = folder / "settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')  # so that every explorer is in the page
    private = {f"JUPYTER_{name}": str(folder / name) for name in ("CONFIG_DIR", "RUNTIME_DIR")}
    private["JUPYTERLAB_SETTINGS_DIR"] = str(folder / "settings")
    private["JUPYTERLAB_WORKSPACES_DIR"] = str(folder / "workspaces")
    options = "--no-browser --allow-root --ip=127.0.0.1 --LabApp.expose_app_in_browser=True"
    options += " --LabApp.news_url=None --LabApp.extension_manager=readonly"
    options += " --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"
    command = [sys.executable, "-m", "jupyterlab", *options.split()]
    server = subprocess.Popen(
        command, cwd=folder, env=os.environ | private, stderr=subprocess.DEVNULL
    )
    try:
        while not list(folder.glob("RUNTIME_DIR/jpserver-*-open.html")):
            if server.poll() is not None:
                raise RuntimeError("JupyterLab did not start.")
            time.sleep(1)
        time.sleep(1)
        yield json.loads(next(folder.glob("RUNTIME_DIR/jpserver-*.json")).read_text())
    finally:
        server.terminate()
        server.wait()


def in_jupyter(notebooks: Sequence[Path]) -> tuple[dict[str, float], dict[str, float]]:
    """The time for each chapter to run in JupyterLab, and the wait for each of its explorers."""
    chapters, moves = {}, {}
    with tempfile.TemporaryDirectory() as folder, _lab(Path(folder)) as lab, _browser() as browser:
        for notebook in notebooks:
            shutil.copy(notebook, folder)
            with browser.new_page() as page:
                page.set_default_timeout(120_000)
                page.goto(f"{lab['url']}lab/tree/{notebook.name}?reset&token={lab['token']}")
                page.wait_for_function(f"{_SESSION}?.session?.kernel?.status === 'idle'")
                page.wait_for_timeout(3000)  # for the formulas to be typeset
                start = time.perf_counter()
                page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
                chapters[notebook.stem] = time.perf_counter() - start
                if page.locator("[data-mime-type$='stderr'] >> text=Traceback").count():
                    raise RuntimeError(f"{notebook.name} raised an error.")
                for number, box in enumerate(page.locator(".widget-vbox").all(), start=1):
                    moves[f"{notebook.stem}, explorer {number}"] = _move(page, box, ".noUi-handle")
                page.evaluate(f"{_SESSION}.shutdown()")
    return chapters, moves
