// The text editor: numbered lines, faults found as you type, and the cursor put at one.
"use strict";

{
  const PAUSE_MILLISECONDS = 300;
  const box = document.querySelector(".editor textarea");
  const form = box.form;
  const rows = form.querySelector(".lines");
  const faults = document.getElementById("faults");
  let lines = [];
  let timer;

  function rowOf(line) {
    const row = document.createElement("div");
    row.textContent = line;
    if (/^\s*#/.test(line)) row.className = "comment";
    if (/^\[.*\]/.test(line)) row.className = "table";
    return row;
  }

  // Only the rows between the unchanged start and end are made anew, so that typing in a long file stays quick.
  function showLines() {
    const before = lines;
    lines = box.value.split("\n");
    const shared = Math.min(before.length, lines.length);
    let start = 0;
    while (start < shared && before[start] === lines[start]) start++;
    let end = 0;
    while (start + end < shared && before.at(-end - 1) === lines.at(-end - 1)) end++;
    const changed = new Range();
    changed.setStart(rows, start);
    changed.setEnd(rows, before.length - end);
    changed.deleteContents();
    const fresh = new DocumentFragment();
    for (const line of lines.slice(start, lines.length - end)) fresh.append(rowOf(line));
    changed.insertNode(fresh);
  }

  const faultyLines = () => [...faults.querySelectorAll("[data-line]")].map((button) => Number(button.dataset.line));

  function markFaults() {
    for (const row of rows.querySelectorAll(".at-fault")) row.classList.remove("at-fault");
    for (const number of faultyLines()) rows.children[number - 1]?.classList.add("at-fault");
    box.ariaInvalid = String(faults.querySelector(".fault") !== null);
  }

  function goTo(number) {
    const index = Math.min(number, lines.length) - 1;
    const start = lines.slice(0, index).reduce((sum, line) => sum + line.length + 1, 0);
    box.setSelectionRange(start, start);
    box.focus({ preventScroll: true });
    rows.children[index].scrollIntoView({ block: "center" });
  }

  async function check() {
    const text = box.value;
    const page = await fetchPage(box.dataset.check, { method: "POST", body: new URLSearchParams(new FormData(form)) });
    if (text !== box.value) return;
    // What was found in an older text must not stand if this one could not be checked.
    const fresh = page?.getElementById("faults");
    if (fresh?.innerHTML !== faults.innerHTML) faults.replaceChildren(...(fresh?.childNodes ?? []));
    markFaults();
  }

  box.addEventListener("input", () => {
    showLines();
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_MILLISECONDS);
  });
  // A box that has just gained a line scrolls before it has grown.
  box.addEventListener("scroll", () => (box.scrollTop = 0));
  faults.addEventListener("click", ({ target }) => target.dataset.line && goTo(Number(target.dataset.line)));
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
    event.preventDefault();
    form.requestSubmit();
  });
  askBeforeLeaving(form, () => box.value !== box.defaultValue || form.querySelector("[data-unsaved]"));

  showLines();
  markFaults();
  if (faultyLines().length) goTo(faultyLines()[0]);
}
