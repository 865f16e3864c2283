// Small conveniences for the admin. Every page works without them.

function syncSelection(form, changed) {
  const rows = [...form.querySelectorAll(".action-select")];
  const { select_across: everything, "action-toggle": thisPage } = form.elements;
  if (changed === everything || changed === thisPage) {
    for (const row of rows) row.checked = changed.checked;
  }
  thisPage.checked = rows.every((row) => row.checked);
  everything.checked &&= thisPage.checked;
}

document.addEventListener("change", ({ target }) => {
  if (target.matches(".filters select")) target.form.requestSubmit();
  if (target.matches(".rows [type=checkbox]")) syncSelection(target.form, target);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("focusin", ({ target }) => {
  if (target.matches("input.secret")) target.select();
});

// Replacing stored figures drops the focus and any selection, so it waits for an answer that has a newer count.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "stored") return;
  const fresh = new DOMParser().parseFromString(detail.serverResponse, "text/html").getElementById("stored");
  const [before, after] = [detail.target, fresh].map((it) => it?.querySelector("[data-counted]")?.dataset.counted);
  if (before === after) detail.shouldSwap = false;
});
