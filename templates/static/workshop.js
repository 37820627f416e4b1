// The rules workshop's questions: those that depend on others, and the words that a formula can use.
"use strict";

{
  const form = document.getElementById("workshop");
  const field = (name) => form.elements.namedItem(name);

  // In "kind=add,pool against=nothing|effect=hurts", a space is "and", and a bar is "or".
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
        const [property, saved] = other.type === "checkbox" ? ["checked", other.defaultChecked] : ["value", other.defaultValue];
        // To go back to the choice that the page came with brings back its answers.
        if (!other.dataset.typed) other[property] = target.defaultChecked ? saved : value;
      }
      target.dataset.typed = "yes";
      showWhatApplies(roll);
      const results = roll.querySelector("[data-opens-when]");
      if (target.type === "radio" && holds(roll, results.dataset.opensWhen)) results.open = true;
      tryRoll(roll);
    });
    roll.addEventListener("focusin", () => tryRoll(roll) && announceInput(form));
  }

  for (const table of form.querySelectorAll("[data-table]")) table.addEventListener("input", () => tryAction("table"));

  const tryRoll = (roll) => tryAction(field(`${roll.dataset.roll}name`).value.trim().toLowerCase());

  const choose = (select, name) => select.append(new Option(name, name, false, true));

  // One who is being renamed would otherwise be gone from the trial.
  form.addEventListener("focusin", ({ target }) => {
    if (!target.matches("[name^='cast.rows.'][name$='.name']")) return;
    const name = () => target.value.trim().replace(/\s+/g, " ");
    const isChosen = name() === field("try.who").value;
    target.oninput = isChosen ? () => choose(field("try.who"), name()) : null;
  });

  function tryAction(name) {
    if (field("try.action").value === name) return false;
    choose(field("try.action"), name);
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
    announceInput(input);
  });

  form.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
  // A form that was refused may be long, and the reason far down it.
  form.querySelector(".questions .fault")?.scrollIntoView({ block: "center" });
}
