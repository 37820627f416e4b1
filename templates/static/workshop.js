// The rules workshop: questions that depend on others, grids that take a paste, and the trial that follows the form.
"use strict";

{
  const PAUSE_MILLISECONDS = 120;
  const form = document.getElementById("workshop");
  const field = (name) => form.elements.namedItem(name);
  const changed = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

  // Questions. In "kind=add,pool against=nothing|effect=hurts", a space is "and", and a bar is "or".
  function holds(roll, condition) {
    const isMet = (term) => {
      const [name, values] = term.split("=");
      return values.split(",").includes(field(roll.dataset.roll + name).value);
    };
    return condition.split("|").some((terms) => terms.split(" ").every(isMet));
  }

  function showWhatApplies(roll) {
    for (const part of roll.querySelectorAll("[data-when]")) part.hidden = !holds(roll, part.dataset.when);
    for (const choices of roll.querySelectorAll(".choices:has([hidden] > :checked)")) {
      choices.querySelector("label:last-of-type input").checked = true;
      showWhatApplies(roll);
    }
  }

  for (const roll of form.querySelectorAll("[data-roll]")) {
    showWhatApplies(roll);
    roll.addEventListener("input", ({ target }) => {
      for (const [name, value] of Object.entries(JSON.parse(target.dataset.fills ?? "{}"))) {
        const other = field(roll.dataset.roll + name);
        if (!other.dataset.typed) other.value = value;
      }
      target.dataset.typed = "yes";
      showWhatApplies(roll);
      const results = roll.querySelector("[data-opens-when]");
      if (target.type === "radio" && holds(roll, results.dataset.opensWhen)) results.open = true;
      tryRoll(roll);
    });
    roll.addEventListener("focusin", () => tryRoll(roll) && changed(form));
  }

  for (const table of form.querySelectorAll("[data-table]")) table.addEventListener("input", () => tryAction("table"));

  const tryRoll = (roll) => tryAction(field(`${roll.dataset.roll}name`).value.trim().toLowerCase());

  function tryAction(name) {
    const action = field("try.action");
    if (action.value === name) return false;
    action.append(new Option(name, name, false, true));
    field("try.words").value = "";
    return true;
  }

  // The words that a formula can use stand under the one being typed.
  const words = document.getElementById("words");
  form.addEventListener("focusin", ({ target }) => {
    if (!target.matches("[data-formula]")) return;
    target.closest("label").after(words);
    words.hidden = false;
  });
  words?.querySelectorAll("button").forEach((button) => (button.tabIndex = -1));
  words?.addEventListener("click", ({ target: button }) => {
    if (!button.matches("button")) return;
    const input = words.previousElementSibling.querySelector("input");
    const before = input.value.trimEnd();
    const joint = !before ? "" : /([-+*/(]|'s)$/.test(before) ? " " : " + ";
    input.value = before + joint + button.textContent.replace("…", "");
    input.focus();
    changed(input);
  });

  // Grids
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

  for (const grid of form.querySelectorAll("[data-grid]")) {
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
      changed(grid);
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
      changed(grid);
    });
  }

  // The trial
  // The whole rule file goes with each question, and JSON is far quicker to read than a form's own encoding.
  async function ask(part, fields) {
    const page = await fetchPage(`workshop/${part}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) });
    return page && [...page.body.childNodes];
  }

  function offer(select, names, chosen) {
    select.replaceChildren(...names.split("\n").map((name) => new Option(name, name, false, name === chosen)));
  }

  function takeIn(panel) {
    for (const mark of form.querySelectorAll("[aria-invalid]:not(.editor *)")) mark.removeAttribute("aria-invalid");
    for (const fault of form.querySelectorAll(".fault:not(#faults *)")) fault.remove();
    for (const fault of panel.querySelectorAll("[data-field]")) {
      const control = form.querySelector(`[name="${CSS.escape(fault.dataset.field)}"]`);
      control?.setAttribute("aria-invalid", "true");
      control?.closest(".field, .sheet-grid, .choices")?.append(Object.assign(document.createElement("p"), { className: "fault", textContent: fault.textContent }));
    }
    glanceAt(panel);
    const sample = panel.querySelector(".sample")?.dataset;
    if (!sample) return;
    offer(field("try.who"), sample.characters, sample.who);
    offer(field("try.action"), sample.actions, sample.action);
    if (!field("try.words").value) field("try.words").placeholder = sample.tag;
  }

  function glanceAt(panel) {
    const glance = document.getElementById("glance");
    glance.textContent = `Try it: ${panel.querySelector(".sample")?.dataset.title || panel.textContent}`;
    glance.hidden = false;
  }

  const panel = document.getElementById("sample");
  if (panel) {
    const odds = document.getElementById("odds");
    const fields = () => Object.fromEntries(new FormData(form));
    let latest = 0;
    let oddsInHand = Promise.resolve();

    // pbp keeps what is typed when it is asked for the odds, and only if no field has a fault.
    const answers = () => JSON.stringify([...new FormData(form)].filter(([name, value]) => value && !name.startsWith("try.")));
    let kept = form.querySelector(".fault") ? "" : answers();
    askBeforeLeaving(form, () => answers() !== kept);

    // Odds can take a second, so only one question is out at a time.
    function updateOdds(mine) {
      oddsInHand = oddsInHand.then(async () => {
        if (mine !== latest) return;
        const asked = answers();
        const nodes = panel.querySelector("[data-field]") ? null : await ask("odds", fields());
        if (nodes && !nodes.some((node) => node.matches?.("[data-unkept]"))) kept = asked;
        if (mine !== latest) return;
        odds.replaceChildren(...(nodes ?? []));
        odds.removeAttribute("aria-busy");
      });
    }

    form.addEventListener("input", async ({ target }) => {
      if (target.name === "try.action") field("try.words").value = "";
      const mine = ++latest;
      odds.setAttribute("aria-busy", "true");
      // A click is a whole answer, and only typing needs a pause.
      if (target.matches("textarea, input:not([type=radio], [type=checkbox])")) await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
      const nodes = mine === latest && (await ask("sample", fields()));
      if (!nodes || mine !== latest) return;
      panel.replaceChildren(...nodes);
      takeIn(panel);
      updateOdds(mine);
    });
    document.getElementById("again").addEventListener("click", () => {
      field("try.throw").value = Number(field("try.throw").value) + 1;
      changed(form);
    });
    field("try.words").addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
    // The suggested tag is there to be changed, not retyped.
    field("try.words").addEventListener("focus", ({ target }) => (target.value ||= target.placeholder));
    field("try.words").addEventListener("blur", ({ target }) => target.value === target.placeholder && (target.value = ""));
    glanceAt(panel);
    if (!form.querySelector(".fault")) updateOdds(latest);
  }

  const tally = document.getElementById("tally");
  async function playOn() {
    const nodes = await ask("fights", { run: tally.dataset.run });
    tally.replaceChildren(...(nodes ?? []));
    if (tally.querySelector("[data-unfinished]")) playOn();
  }
  if (tally?.dataset.run) playOn();

  form.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
}
