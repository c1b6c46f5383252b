// Whatever people or models wrote goes into the page through textContent, so it stays text.

export const $ = (selector, within = document) => within.querySelector(selector);
export const copy = (template) => $(template).content.firstElementChild.cloneNode(true);

export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text; // or screen readers repeat it
}

/** If the focus is in it, that goes to the row beside it, or else to what the list is under. */
export function removeRow(row) {
  if (row.contains(document.activeElement)) {
    const beside = row.nextElementSibling ?? row.previousElementSibling;
    const above = $(row.closest(".panel") ? "nav [aria-pressed=true]" : "#words");
    (beside?.querySelector("button:not([hidden])") ?? above).focus();
  }
  row.remove();
}

/** Brings a panel's list into line with `items`. Rows that stay are not moved, so focus stays. */
export function showList(panel, items, create, update = () => {}) {
  const list = $("ol", panel);
  const wanted = new Set(items.map((item) => String(item.id)));
  const rows = new Map([...list.children].map((row) => [row.dataset.id, row]));
  for (const [id, row] of rows) if (!wanted.has(id)) removeRow(row);
  let next = list.firstElementChild;
  for (const item of items) {
    const row = rows.get(String(item.id)) ?? create(item);
    row.dataset.id = item.id;
    update(row, item);
    if (row === next) next = row.nextElementSibling;
    else list.insertBefore(row, next);
  }
  for (const empty of panel.querySelectorAll(".empty")) empty.hidden = items.length > 0;
}

export function openPanel(id) {
  for (const button of document.querySelectorAll("nav button")) {
    const panel = document.getElementById(button.getAttribute("aria-controls"));
    panel.hidden = panel.id !== id;
    button.setAttribute("aria-pressed", !panel.hidden);
  }
}

/** Draws the things' boxes over a `.picture`. */
export function showBoxes(picture, things) {
  const drawn = JSON.stringify(things);
  if (picture.drawn === drawn) return;
  picture.drawn = drawn;
  const percent = (share) => `${100 * share}%`;
  for (const old of picture.querySelectorAll(".box")) old.remove();
  for (const { label, box } of things) {
    const [left, top, right, bottom] = box;
    const outline = document.createElement("span");
    outline.className = "box";
    outline.dataset.label = label;
    outline.style.inset = [top, 1 - right, 1 - bottom, left].map(percent).join(" ");
    picture.append(outline);
  }
}

/** A `.picture` takes its image's shape, so that boxes lie right. */
export function fitToImage(picture) {
  const image = $("img", picture);
  image.addEventListener("load", () => {
    picture.style.setProperty("--shape", image.naturalWidth / image.naturalHeight);
  });
}
