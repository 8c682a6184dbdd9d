"use strict";

const byWords = new Intl.Collator("en", { numeric: true }).compare;

// A cell's figure or words, or null for a dash, a failure or a blank.
function sortKey(row, column, isWords) {
  const cell = row.cells[column];
  if (!cell || cell.classList.contains("absence")) return null;
  const text = (column === 0 ? cell.querySelector("span") : cell).textContent.trim();
  if (isWords) return text || null;
  const figure = parseFloat(text.replace("\u2212", "-").replace("<", ""));
  if (Number.isNaN(figure)) return null;
  return text.startsWith("<") ? figure / 2 : figure;
}

// Rows without a figure come last in both directions.
function sorted(rows, column, isWords, direction) {
  const keyed = rows.map((row) => [sortKey(row, column, isWords), row]);
  keyed.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return (isWords ? byWords(a, b) : a - b) * (direction === "ascending" ? 1 : -1);
  });
  return keyed.map(([, row]) => row);
}

// The buttons are made here, so that a mail program which runs no scripts shows none that do nothing.
function makeSortable(table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  const headers = [...table.tHead.lastElementChild.cells];
  headers.forEach((header, column) => {
    const button = document.createElement("button");
    button.append(...header.childNodes);
    header.append(button);
    button.addEventListener("click", () => {
      const direction = { null: "ascending", ascending: "descending" }[header.getAttribute("aria-sort")];
      headers.forEach((each) => each.removeAttribute("aria-sort"));
      if (direction) header.setAttribute("aria-sort", direction);
      body.append(...(direction ? sorted(rows, column, header.classList.contains("words"), direction) : rows));
    });
  });
}

// Pointing at a method, in the key or in a chart, fades the others in that section.
function spotlight(event) {
  const chosen = event.target.closest?.("[data-method]");
  document.querySelectorAll(".faded").forEach((each) => each.classList.remove("faded"));
  if (!chosen || event.type === "focusout") return;
  for (const each of chosen.closest("section").querySelectorAll("[data-method]")) {
    each.classList.toggle("faded", each.dataset.method !== chosen.dataset.method);
  }
}

document.querySelectorAll("table").forEach(makeSortable);
for (const type of ["pointerover", "focusin", "focusout"]) document.addEventListener(type, spotlight);
addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((each) => (each.open = true)));
