// What it is watching for, and what has come to pass.

import { showAge } from "./ages.js";
import { $, copy, showList } from "./dom.js";
import { get, post } from "./robot.js";

const panel = $("#watches");
const dismissed = new Set(JSON.parse(sessionStorage.dismissed ?? "[]"));

function create({ id }) {
  const row = copy("#watch");
  $("button", row).addEventListener("click", async () => {
    if (row.matches(".fired")) sessionStorage.dismissed = JSON.stringify([...dismissed.add(id)]);
    else await post("unwatch", { id }).catch(() => {}); // the status shows a fault
    watchWatches().catch(() => {});
  });
  return row;
}

function update(row, { condition, time }) {
  const fired = time !== undefined;
  const text = `${fired ? "It happened" : "Watching for"}: ${condition}`;
  if ($(".description", row).textContent === text) return;
  row.classList.toggle("fired", fired);
  $(".description", row).textContent = text;
  $("button", row).textContent = fired ? "Dismiss" : "Cancel";
  $("button", row).setAttribute("aria-label", `${fired ? "Dismiss" : "Cancel"}: ${condition}`);
  if (fired) showAge($("time", row), time);
}

export async function watchWatches() {
  const { watches, fired } = await get("watches");
  const news = fired.reverse().filter(({ id }) => !dismissed.has(id));
  showList(panel, [...news, ...watches], create, update);
}
