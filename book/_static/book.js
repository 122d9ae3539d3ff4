// Repairs to what the theme and MathJax produce, for layout, keyboards and screen readers.
window.addEventListener("load", async () => {
  const all = selector => document.querySelectorAll(selector);
  // These have a hidden name that differs from their visible words, which defeats voice control.
  all("details.hide > summary, .search-button-field").forEach(x => x.removeAttribute("aria-label"));
  all(".citation-list > .citation").forEach(entry => entry.setAttribute("role", "listitem"));
  // A table is laid out with runs of spaces, and must not wrap. A message may.
  all(".cell_output pre").forEach(
    output => output.classList.toggle("message", !/\S {2,}\S/.test(output.textContent)));

  // A line must not break between a formula and its full stop.
  await window.MathJax?.startup?.promise;
  all("article span.math").forEach(formula => {
    const after = formula.nextSibling;
    if (after?.nodeType !== Node.TEXT_NODE || !/^[.,;:?)]/.test(after.data)) return;
    after.splitText(1);
    const pair = document.createElement("span");
    pair.style.whiteSpace = "nowrap";
    formula.replaceWith(pair);
    pair.append(formula, after);
  });

  // Whatever scrolls sideways must take the focus, or the arrow keys cannot reach the rest of it.
  const watcher = new ResizeObserver(changes => changes.forEach(({ target }) => {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }));
  all("article :is(mjx-container[display], div.math, pre, .pst-scrollable-table-container)")
    .forEach(box => watcher.observe(box));
  document.documentElement.dataset.ready = "true";
});
