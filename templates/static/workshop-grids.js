// The rules workshop's grids, which grow as they are filled and take a paste.
"use strict";

{
  const controls = (row) => [...row.querySelectorAll("td:not([hidden]) > :is(input, select)")];
  const isFilled = (control) => (control.type === "checkbox" ? control.checked : control.value !== "");
  const newId = () => `n${Math.random().toString(36).slice(2, 10)}`;

  function emptied(part, pattern, id) {
    const copy = part.cloneNode(true);
    for (const control of copy.querySelectorAll("input, select")) {
      control.name = control.name.replace(pattern, `$1${id}`);
      for (const attribute of ["aria-invalid", "readonly", "placeholder", "data-typed"]) control.removeAttribute(attribute);
      if (control.type === "checkbox") control.checked = false;
      else control.value = "";
    }
    return copy;
  }

  function keepSpareRow(grid) {
    const last = grid.querySelector("tbody tr:last-child");
    if (controls(last).some(isFilled)) last.after(emptied(last, /(\.rows\.)\w+/, newId()));
  }

  function addColumn(grid) {
    const id = newId();
    for (const row of grid.querySelectorAll("tr")) {
      const last = row.lastElementChild.previousElementSibling;
      last.after(emptied(last, /(\.(?:columns|cells)\.)\w+/, id));
    }
    return Object.assign([...grid.querySelectorAll("th input")].at(-1), { placeholder: "Its title" });
  }

  // A spreadsheet copies rows of tabs, and puts quotes around a cell that holds a tab or a line break.
  function cellsIn(text) {
    const rows = [[]];
    for (const [, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"(?=[\t\r\n]|$)|([^\t\r\n]*))(\t|\r\n?|\n|$)/g)) {
      rows.at(-1).push((quoted?.replaceAll('""', '"') ?? plain).replace(/\s+/g, " ").trim());
      if (end !== "\t") rows.push([]);
    }
    return rows.filter((row) => row.some(Boolean));
  }

  // Lines from a forum post, such as "7-9: A glancing blow - half damage", have no tabs.
  function cellsInPost(text, grid) {
    const lines = text.split(/[\r\n]+/).map((line) => line.replace(/^\s*[-*•] /, "").replace(/\|\s*$/, "").trim()).filter(Boolean);
    return lines.map((line) => {
      if (line.includes("|")) return line.split("|").map((cell) => cell.trim());
      const [, name = line, rest = ""] = line.match(/^(.+?)(?::| =| [-–—](?! \d+\s*[-–—:=])) +(.*)$/) ?? [];
      const skipped = (count) => controls(grid.querySelector("tbody tr")).slice(count).map(() => "");
      if (grid.dataset.grid === "conditions") return [name, ...skipped(2), rest];
      if (!grid.dataset.grid.endsWith("results")) return [name, rest];
      const [, called = rest, says = ""] = rest.match(/^(.+?)(?::| [-–—]) +(.*)$/) ?? [];
      return [name, called, ...skipped(3), says];
    });
  }

  // A result's own name mostly says what it counts as. The GM sees the choice, and can change it.
  function suggestOutcome(row) {
    const counts = row.querySelector("[name$='.counts']");
    if (!counts || "typed" in counts.dataset || (counts.value && !("suggested" in counts.dataset))) return;
    const called = row.querySelector("[name$='.called']").value;
    const outcome = /fail|miss|fumble|botch/i.test(called) ? "failure" : /success|succeed|hit|damage/i.test(called) ? "success" : "";
    counts.value = outcome && /\bcrit|fumble|botch/i.test(called) ? `critical ${outcome}` : outcome;
    counts.dataset.suggested = "";
  }

  // Tells whether the cell could take the text.
  function setCell(control, text) {
    if (!control || control.readOnly) return false;
    if (text) control.dataset.typed = "yes";
    if (control.type === "checkbox") control.checked = /^(y|yes|true|x|1)$/i.test(text);
    else if (!control.options) control.value = text;
    else control.value = [...control.options].find((option) => option.text === text.toLowerCase())?.value ?? "";
    return !control.options || control.selectedOptions[0]?.text === text.toLowerCase();
  }

  function tellWhatIsLeftOut(grid, texts) {
    grid.querySelector("[data-left-out]")?.remove();
    if (!texts.length) return;
    const quoted = texts.slice(0, 5).map((text) => `“${text}”`).join(", ");
    const note = Object.assign(document.createElement("p"), { className: "message note", role: "alert" });
    note.textContent = `Left out, as no column there takes it: ${quoted}${texts.length > 5 ? ", and more" : ""}. Type it where it belongs.`;
    note.dataset.leftOut = "";
    grid.append(note);
  }

  // Gives the place in a row for each pasted column, if the first row is one of titles.
  function placesByTitle(grid, titles) {
    const known = () => [...grid.querySelectorAll("th:not([hidden])")].map((head) => (head.querySelector("input")?.value ?? head.textContent).trim().toLowerCase());
    const wanted = titles.map((title) => title.toLowerCase());
    if (!wanted.some((title, place) => title && (known().includes(title) || (place === 0 && /^(name|d\d+)$/.test(title))))) return null;
    return wanted.map((title, place) => {
      if (place === 0) return 0;
      if (known().includes(title)) return known().indexOf(title);
      if (!("open" in grid.dataset)) return place;
      const unused = (input, at) => !wanted.includes(input.value) && ![...grid.querySelectorAll("tbody tr")].some((row) => isFilled(controls(row)[at + 1]));
      ([...grid.querySelectorAll("th input")].find(unused) ?? addColumn(grid)).value = title;
      return known().indexOf(title);
    });
  }

  function paste(grid, start, rows) {
    let row = start.closest("tbody tr") ?? grid.querySelector("tbody tr:last-child");
    const first = Math.max(controls(row).indexOf(start), 0);
    const places = first === 0 && rows.length > 1 ? placesByTitle(grid, rows[0]) : null;
    const leftOut = [];
    for (const cells of places ? rows.slice(1) : rows) {
      cells.forEach((text, place) => {
        const at = places?.[place] ?? first + place;
        while (text && "open" in grid.dataset && at >= controls(row).length) addColumn(grid);
        if (!setCell(controls(row)[at], text) && text) leftOut.push(text);
      });
      keepSpareRow(grid);
      row = row.nextElementSibling ?? row;
    }
    tellWhatIsLeftOut(grid, leftOut);
  }

  for (const grid of document.querySelectorAll("[data-grid]")) {
    grid.addEventListener("input", ({ target }) => {
      target.dataset.typed = "yes";
      grid.querySelectorAll("tbody tr").forEach(suggestOutcome);
      keepSpareRow(grid);
    });
    grid.addEventListener("paste", (event) => {
      const text = event.clipboardData.getData("text/plain");
      if (cellsIn(text).flat().length < 2) return;
      const rows = text.includes("\t") || !event.target.name.endsWith(".name") ? cellsIn(text) : cellsInPost(text, grid);
      event.preventDefault();
      paste(grid, event.target, rows);
      announceInput(grid);
    });
    grid.addEventListener("keydown", (event) => {
      const row = event.target.closest("tbody tr");
      const other = { Enter: row?.nextElementSibling, ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling };
      if (!row || !event.target.matches("input") || !(event.key in other)) return;
      event.preventDefault();
      if (other[event.key]) controls(other[event.key])[event.key === "Enter" ? 0 : controls(row).indexOf(event.target)].focus();
    });
    grid.addEventListener("click", ({ target }) => {
      if (target.matches("[data-add-column]")) addColumn(grid).focus();
      if (!target.matches("[data-remove-row]")) return;
      const row = target.closest("tr");
      controls(row.nextElementSibling)[0].focus();
      row.remove();
      announceInput(grid);
    });
  }
}
