// Sorts a report's tables by a column, and copies them as LaTeX.
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-sorts]")) sort(target.closest("th"));
  if (target.matches("[data-copy]")) copy(target);
});

function sort(heading) {
  const table = heading.closest("table");
  const higherIsBetter = heading.textContent.includes("↑");
  const was = heading.getAttribute("aria-sort");
  const sign = (was ? was === "ascending" : higherIsBetter) ? -1 : 1;
  for (const other of table.querySelectorAll("[aria-sort]")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const cell = (row) => row.cells[heading.cellIndex];
  const text = new Intl.Collator("en", { numeric: true });
  const compare = (a, b) => {
    const [x, y] = [a, b].map((row) => cell(row).dataset.value);
    if (x && y) return sign * (x - y);
    return x || y ? (x ? -1 : 1) : sign * text.compare(cell(a).textContent, cell(b).textContent);
  };
  // Rows stay in their block, whose name stays in its first row.
  for (const body of table.tBodies) {
    const name = table.classList.contains("blocks") ? [...body.rows[0].cells[0].childNodes] : [];
    body.append(...[...body.rows].sort(compare));
    body.rows[0].cells[0].append(...name);
  }
}

async function copy(button) {
  const label = (button.dataset.label ??= button.textContent);
  // The clipboard's own interface is missing on a plain http address.
  const field = Object.assign(document.createElement("textarea"), { value: button.dataset.copy, readOnly: true });
  button.after(field);
  field.select();
  const copied = document.execCommand("copy");
  if (copied) field.remove();
  button.focus();
  button.textContent = copied ? "Copied" : "Copy it from here";
  setTimeout(() => (button.textContent = label), 2000);
}
