// What stands beside the rules workshop's form: the sample reply, its odds, and the practice fights.
"use strict";

{
  const PAUSE_MILLISECONDS = 400;
  const SLOW_MILLISECONDS = 100;
  const form = document.getElementById("workshop");
  const field = (name) => form.elements.namedItem(name);

  // The whole rule file goes with each question, and JSON is far quicker to read than a form's own encoding.
  async function ask(part, fields) {
    const page = await fetchPage(`workshop/${part}`, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(fields) });
    return page?.body;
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
    let latest = { fields: fields() };
    let areOddsSlow = false;

    // pbp keeps what is typed when it is asked for the odds, and only if no field has a fault.
    const answersIn = (fields) => JSON.stringify(Object.entries(fields).filter(([name, value]) => value && !name.startsWith("try.")));
    let kept = form.querySelector(".fault") ? {} : latest.fields;
    askBeforeLeaving(form, () => answersIn(fields()) !== answersIn(kept));

    // One question of each kind is out at a time, and none is asked about a change that another has followed.
    function inTurn(question) {
      let inHand = Promise.resolve();
      return (change) => (inHand = inHand.then(() => change === latest && question(change)));
    }

    function tryAgain(change) {
      if (change === latest) setTimeout(follow, REFRESH_MILLISECONDS, change);
    }

    const askForSample = inTurn((change) => {
      change.fields = fields();
      return ask("sample", change.fields);
    });

    const updateOdds = inTurn(async (change) => {
      const start = performance.now();
      const hasFault = panel.querySelector("[data-field]");
      const answer = hasFault ? new DocumentFragment() : await ask("odds", change.fields);
      if (!answer) return tryAgain(change);
      areOddsSlow = performance.now() - start > SLOW_MILLISECONDS;
      if (!hasFault && !answer.querySelector("[data-unkept]")) kept = change.fields;
      if (change !== latest) return;
      odds.replaceChildren(...answer.childNodes);
      odds.removeAttribute("aria-busy");
    });

    // `pause` ends when the typing has stopped.
    async function follow(change, pause) {
      const answer = await askForSample(change);
      if (!answer) return tryAgain(change);
      // An answer that is half typed is no slip yet.
      const hasSlip = answer.querySelector(".message");
      if (hasSlip) await pause;
      // A reply that is a key behind is better than one that stands still.
      if (change === latest || !hasSlip) panel.replaceChildren(...answer.childNodes);
      if (change !== latest) return;
      takeIn(panel);
      // Working them out would hold up the reply to the next key.
      if (areOddsSlow) await pause;
      updateOdds(change);
    }

    form.addEventListener("input", ({ target }) => {
      if (target.name === "try.action") field("try.words").value = "";
      latest = {};
      odds.setAttribute("aria-busy", "true");
      const isTyping = target.matches("textarea, input:not([type=radio], [type=checkbox])");
      follow(latest, isTyping && new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS)));
    });
    // A question that came after the form would keep what had just been discarded.
    form.addEventListener("submit", () => (latest = {}));
    document.getElementById("again").addEventListener("click", () => {
      field("try.throw").value = Number(field("try.throw").value) + 1;
      announceInput(form);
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
    const answer = await ask("fights", { run: tally.dataset.run });
    tally.replaceChildren(...(answer?.childNodes ?? []));
    if (tally.querySelector("[data-unfinished]")) playOn();
  }
  if (tally?.dataset.run) playOn();
}
