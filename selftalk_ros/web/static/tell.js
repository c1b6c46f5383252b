// The one box for whatever a person says, and the replies below it.
// The box is free again the moment it is sent, and a reply never touches it or the focus.

import { now, showAge } from "./ages.js";
import { $, copy } from "./dom.js";
import { post } from "./robot.js";
import { enlarge, findPicture } from "./talk.js";
import { goToThing } from "./things.js";

const MOST_WAITING = 4; // a browser opens six connections, and the camera and the talk need two
const MOST_OBSERVATIONS = 3;
const SHOWN = 30000; // milliseconds for a reply that has no links

const [form, box, replies] = [$("#tell"), $("#words"), $("#replies")];
const usual = { label: $("label", form).textContent, hint: box.placeholder };
let corrected = null;

/** The next words are about this exchange, or with null about anything. */
export function correct(exchange) {
  corrected = exchange;
  $("label", form).textContent = exchange ? `Correcting: ${exchange.question}` : usual.label;
  box.placeholder = exchange ? "No, that is a kettle" : usual.hint;
  form.classList.toggle("correcting", exchange !== null);
  $("#cancel").hidden = !exchange;
  box.focus();
}

export function clearReplies(selector) {
  for (const row of replies.querySelectorAll(selector)) row.remove();
}

/** It leads to the thing on the plan, or else to the frame. */
function observation({ view, object_id: thing, thing: name, answer, place, time }) {
  const row = copy("#observation");
  const link = $("button", row);
  link.textContent = [name, answer].filter(Boolean).join(": ");
  link.title = place;
  const exchange = findPicture(view);
  link.disabled = !thing && !exchange;
  link.addEventListener("click", () => (thing ? goToThing(thing) : enlarge(exchange)));
  showAge($("time", row), time);
  return row;
}

async function send(text, about) {
  clearReplies(":scope > [aria-busy=false]");
  const row = copy("#reply");
  $(".question", row).textContent = text;
  replies.prepend(row);
  try {
    const reply = await (about ? post("correct", { id: about.id, text }) : post("tell", { text }));
    $(".answer", row).textContent = reply.message;
    const found = reply.observations?.slice(0, MOST_OBSERVATIONS) ?? [];
    $("ul", row).append(...found.map(observation));
  } catch (error) {
    row.classList.add("failed");
    $(".answer", row).textContent = error.message;
    $(".retry", row).hidden = false;
    $(".retry", row).addEventListener("click", () => send(text, about));
  }
  if (!$("li", row)) setTimeout(() => row.remove(), SHOWN);
  showAge($("time", row), now());
  row.setAttribute("aria-busy", "false");
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (replies.querySelectorAll("[aria-busy=true]").length >= MOST_WAITING) {
    box.setCustomValidity("Wait for a reply first.");
    box.reportValidity();
    setTimeout(() => box.setCustomValidity(""), 2000);
    return;
  }
  send(box.value, corrected);
  form.reset();
  correct(null);
});
form.addEventListener("keydown", (event) => event.key === "Escape" && correct(null));
$("#cancel").addEventListener("click", () => correct(null));
