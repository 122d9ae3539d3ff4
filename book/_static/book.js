// Repairs to what the theme and MathJax produce, for keyboards and screen readers.
window.addEventListener("load", async () => {
  const all = selector => document.querySelectorAll(selector);
  // These have a hidden name that differs from their visible words, which defeats voice control.
  all("details.hide > summary, .search-button-field").forEach(x => x.removeAttribute("aria-label"));
  all(".cell_output pre").forEach(
    output => output.classList.toggle("one-line", !output.textContent.trim().includes("\n")));

  // Whatever scrolls sideways must take the focus, or the arrow keys cannot reach the rest of it.
  await window.MathJax?.startup?.promise;
  const watcher = new ResizeObserver(changes => changes.forEach(({ target }) => {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }));
  all("article :is(mjx-container[display], div.math, pre, .pst-scrollable-table-container)")
    .forEach(box => watcher.observe(box));
  document.documentElement.dataset.ready = "true";
});
