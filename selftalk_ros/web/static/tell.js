// The one box for whatever a person says, and the replies below it.
// The box is free again the moment it is sent, and a reply never touches it or the focus.

import { now, showAge } from "./ages.js";
import { $, copy, removeRow } from "./dom.js";
import { post, Unreachable } from "./robot.js";
import { enlarge, findPicture } from "./talk.js";
import { goToThing } from "./things.js";

const MOST_WAITING = 4; // a browser opens six connections, and the camera and the talk need two
const MOST_OBSERVATIONS = 3;
const SHOWN = 30000; // milliseconds for a reply that has no links
const TYPING = 2000; // milliseconds between two notices that someone is, so that the musing waits

const [form, box, replies] = [$("#tell"), $("#words"), $("#replies")];
const usual = { label: $("label", form).textContent, hint: box.placeholder };
let corrected = null;
let typedAt = 0;

function setCorrected(exchange) {
  corrected = exchange;
  $("label", form).textContent = exchange ? `Correcting: ${exchange.question}` : usual.label;
  box.placeholder = exchange ? "No, that is a kettle" : usual.hint;
  form.classList.toggle("correcting", exchange !== null);
  $("#cancel").hidden = !exchange;
}

/** The next words are about this exchange, or with null about anything. */
export function correct(exchange) {
  setCorrected(exchange);
  box.focus();
}

/** A sentence that may not have reached the robot stays, until it is sent again or dismissed. */
export function clearReplies(selector) {
  replies.querySelectorAll(`${selector}:not(.unsent)`).forEach(removeRow);
}

/** It leads to the remembered thing, or else to the frame. */
function observation({ view, object_id: thing, thing: name, answer, place, time }) {
  const row = copy("#observation");
  const link = $("button", row);
  const exchange = findPicture(view);
  const text = answer.includes(name) ? answer : `${name}: ${answer}`;
  $("span", row).textContent = text[0].toUpperCase() + text.slice(1);
  link.textContent = thing ? `Show the ${name.replace(/^(the|my|your) /, "")}` : "Show the frame";
  link.title = place;
  link.hidden = !thing && !exchange;
  link.addEventListener("click", () => (thing ? goToThing(thing) : enlarge(exchange)));
  showAge($("time", row), time);
  return row;
}

function showFailure(row, error, text, about) {
  row.classList.add("failed");
  row.classList.toggle("unsent", error instanceof Unreachable);
  $(".answer", row).textContent = error.message;
  $(".retry", row).hidden = $(".dismiss", row).hidden = false;
  $(".dismiss", row).addEventListener("click", () => removeRow(row));
  $(".retry", row).addEventListener("click", () => {
    removeRow(row);
    if (corrected === about) setCorrected(null);
    send(text, about);
  });
  // The next words are another try at the correction, unless others are being typed already.
  if (about && !corrected && !box.value) setCorrected(about);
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
    const chat = reply.exchange.answer === reply.message; // which the talk does not keep
    if (!found.length && !chat) setTimeout(() => removeRow(row), SHOWN);
  } catch (error) {
    showFailure(row, error, text, about);
  }
  showAge($("time", row), now());
  row.setAttribute("aria-busy", "false");
}

box.addEventListener("input", () => {
  if (Date.now() - typedAt < TYPING) return;
  typedAt = Date.now();
  post("typing", {}).catch(() => {});
});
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
