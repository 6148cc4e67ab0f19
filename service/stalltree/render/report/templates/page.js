"use strict";

const root = document.documentElement;
root.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
document.getElementById("theme").onclick = () => root.classList.toggle("dark");

// The browser's history and a shared link then show which section they lead to.
const setTitle = () => {
  const section = document.querySelector("section:target, section:has(:target)") ?? document.querySelector(".home");
  document.title = `Stalltree: ${section.querySelector("h1").textContent}`;
};
addEventListener("hashchange", setTitle);
addEventListener("load", setTitle);

const table = document.getElementById("subjects");
if (table) {
  const body = table.tBodies[0];
  const headers = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, { numeric: true });

  headers.forEach((header, column) => {
    header.onclick = () => {
      const numeric = header.classList.contains("number");
      const descending = header.ariaSort ? header.ariaSort === "ascending" : numeric;
      const compare = (a, b) => numeric ? a.dataset.value - b.dataset.value : collator.compare(a.textContent, b.textContent);
      const rows = [...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column]) * (descending ? -1 : 1));
      body.replaceChildren(...rows);
      headers.forEach((other) => other.removeAttribute("aria-sort"));
      header.ariaSort = descending ? "descending" : "ascending";
    };
  });

  document.getElementById("search").oninput = (event) => {
    const wanted = event.target.value.toLowerCase();
    const rows = [...body.rows];
    rows.forEach((row) => { row.hidden = ![...row.cells].some((cell) => cell.textContent.toLowerCase().includes(wanted)); });
    document.getElementById("found").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  };
}

for (const picture of document.querySelectorAll(".picture")) {
  const view = picture.querySelector(".view");
  const svg = view.querySelector("svg");
  // A factor of 0 fits the picture to the page again.
  const zoom = (factor) => {
    const width = svg.getBoundingClientRect().width * factor;
    view.classList.toggle("zoomed", factor > 0);
    svg.style.maxWidth = factor ? "none" : "";
    svg.style.width = factor ? `${Math.min(8000, Math.max(200, width))}px` : "";
  };
  picture.querySelectorAll("button").forEach((button) => { button.onclick = () => zoom(Number(button.dataset.zoom)); });
  view.onkeydown = (event) => {
    const factor = { "+": 1.25, "=": 1.25, "-": 0.8, 0: 0 }[event.key];
    if (factor !== undefined && !event.ctrlKey && !event.metaKey) zoom(factor);
  };
  // A drag pans the picture, and must not follow the link that it started on.
  let dragged = 0;
  view.onpointerdown = (event) => {
    dragged = 0;
    if (event.target !== view) { event.preventDefault(); view.focus({ preventScroll: true }); }
  };
  view.ondragstart = () => false;
  view.onpointermove = (event) => {
    if (event.buttons !== 1 || event.target === view) return;
    dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    view.scrollBy(-event.movementX, -event.movementY);
  };
  view.onclick = (event) => { if (event.detail && dragged > 8) event.preventDefault(); };
}
