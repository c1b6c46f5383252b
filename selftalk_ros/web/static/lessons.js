// What it has been taught.

import { showAge } from "./ages.js";
import { $, copy, removeRow, showList } from "./dom.js";
import { get, post } from "./robot.js";

const panel = $("#lessons");

function create({ id, description, time }) {
  const row = copy("#lesson");
  const button = $("button", row);
  const ask = (sure) => {
    button.classList.toggle("fault", sure);
    button.textContent = sure ? "Delete for good" : "Delete";
  };
  $(".description", row).textContent = description;
  showAge($("time", row), time);
  button.addEventListener("blur", () => ask(false));
  button.addEventListener("click", async () => {
    if (!button.matches(".fault")) return ask(true);
    try {
      await post("forget", { id });
      removeRow(row);
    } catch (error) {
      button.setCustomValidity(error.message);
      button.reportValidity();
      setTimeout(() => button.setCustomValidity(""), 5000);
    }
  });
  return row;
}

export async function watchLessons() {
  showList(panel, (await get("lessons")).lessons.reverse(), create);
}
