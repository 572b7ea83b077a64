"use strict";
const all = (root, selector) => [...root.querySelectorAll(selector)];
const queryOf = (input) => input.value.trim().toLowerCase();

function openPanel(card, number) {
  all(card, ".tabs button").forEach((tab, at) => tab.setAttribute("aria-pressed", at === number));
  all(card, "figure").forEach((panel, at) => panel.classList.toggle("closed", at !== number));
}

function setUpTable(card, table) {
  const body = table.tBodies[0], rows = [...body.rows], heads = all(table, "th");
  const words = new Intl.Collator("en", { numeric: true });
  heads.forEach((head, column) => head.addEventListener("click", () => {
    const sign = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    heads.forEach((other) => other.removeAttribute("aria-sort"));
    head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compare = "number" in head.dataset ? (a, b) => a - b : words.compare;
    const keyed = rows.map((row) => [row.cells[column].textContent, row]);
    // Empty cells go last in either direction.
    keyed.sort(([a], [b]) => (a === "") - (b === "") || sign * compare(a, b));
    body.replaceChildren();  // Moving rows within a live table takes quadratic time.
    body.append(...keyed.map(([, row]) => row));
  }));
  const input = card.querySelector("input");
  const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join("\n").toLowerCase());
  input?.addEventListener("input", () => {
    const query = queryOf(input);
    rows.forEach((row, at) => { row.hidden = !texts[at].includes(query); });
    card.querySelector("output").value = query && `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
  });
}

// Fade all but these genes, their edges and their partners.
function emphasise(svg, genes) {
  const chosen = new Set(genes?.map((gene) => gene.dataset.gene)), near = new Set(chosen);
  for (const edge of all(svg, "[data-ends]")) {
    const ends = edge.dataset.ends.split(" "), touches = ends.some((end) => chosen.has(end));
    if (touches) ends.forEach((end) => near.add(end));
    edge.classList.toggle("faded", Boolean(genes) && !touches);
  }
  for (const gene of all(svg, "[data-gene]")) {
    gene.classList.toggle("found", chosen.has(gene.dataset.gene));
    gene.classList.toggle("faded", Boolean(genes) && !near.has(gene.dataset.gene));
  }
}

function setUpZoom(card, svg) {
  const box = svg.viewBox.baseVal, whole = { x: box.x, y: box.y, width: box.width, height: box.height };
  const zoom = (factor) => {
    if (!factor) return Object.assign(box, whole);
    const width = Math.min(Math.max(box.width / factor, whole.width / 8), whole.width);
    const height = whole.height * width / whole.width;
    return Object.assign(box, { x: box.x + (box.width - width) / 2, y: box.y + (box.height - height) / 2, width, height });
  };
  all(card, "[data-zoom]").forEach((button) => button.addEventListener("click", () => zoom(+button.dataset.zoom)));
  svg.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;  // A plain wheel scrolls the page.
    event.preventDefault();
    zoom(event.deltaY < 0 ? 1.15 : 1 / 1.15);
  });
  svg.addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    const scale = svg.getScreenCTM().a;
    box.x -= event.movementX / scale;
    box.y -= event.movementY / scale;
  });
}

function setUpNetwork(card, svgs) {
  const input = card.querySelector("input"), tip = document.getElementById("tip");
  const matches = (svg) => queryOf(input)
    ? all(svg, "[data-gene]").filter((gene) => gene.dataset.name.toLowerCase().includes(queryOf(input)))
    : null;
  input.addEventListener("input", () => {
    const found = svgs.map(matches), names = new Set(found.flat().map((gene) => gene?.dataset.name));
    svgs.forEach((svg, at) => emphasise(svg, found[at]));
    const holders = svgs.filter((_, at) => found[at]?.length).map((svg) => svg.parentNode);
    if (holders.length && holders.every((panel) => panel.classList.contains("closed"))) {
      openPanel(card, all(card, "figure").indexOf(holders[0]));
    }
    const where = svgs.length > 1 ? ` in ${holders.map((panel) => panel.dataset.label).join(", ")}` : "";
    const answer = holders.length ? `${names.size} found${where}` : "Not among the genes drawn";
    card.querySelector("output").value = queryOf(input) && answer;
  });
  for (const svg of svgs) {
    setUpZoom(card, svg);
    for (const part of all(svg, "[data-tip]")) {
      part.addEventListener("pointerenter", (event) => {
        tip.textContent = part.dataset.tip;
        tip.style.left = `${Math.min(event.clientX + 12, innerWidth - 310)}px`;
        tip.style.top = `${event.clientY + 16}px`;
        tip.hidden = false;
        if ("gene" in part.dataset) emphasise(svg, [part]);
      });
      part.addEventListener("pointerleave", () => {
        tip.hidden = true;
        emphasise(svg, matches(svg));
      });
    }
  }
}

for (const card of all(document, "article")) {
  all(card, ".tabs button").forEach((tab, at) => tab.addEventListener("click", () => openPanel(card, at)));
  all(card, "table").forEach((table) => setUpTable(card, table));
  if (card.querySelector(".network")) setUpNetwork(card, all(card, "svg"));
}
