// The exchanges, newest first, each beside its own frame.

import { showAge } from "./ages.js";
import { $, copy, fitToImage, setText, showBoxes, showList } from "./dom.js";

const dialog = $("#enlarged");
let exchanges = [];

const frameOf = (exchange) => `frames/${exchange.picture}.jpg`;

export const findPicture = (view) => exchanges.find((each) => each.view === view && each.picture);

export function enlarge(exchange) {
  $("img", dialog).src = frameOf(exchange);
  $("p", dialog).textContent = exchange.utterance;
  showBoxes($(".picture", dialog), exchange.boxes);
  dialog.showModal();
}

function create(exchange, onCorrect) {
  const row = copy("#exchange");
  const { question, utterance, confidence, certainty, corrected } = exchange;
  row.classList.toggle("person", exchange.origin === "person" || corrected);
  // A remark of its own begins with its question, though perhaps in other words.
  const remark = exchange.cause !== "person" && utterance.match(/^([^.?]*\?) (.+)/);
  $(".question", row).textContent = remark ? remark[1] : question;
  $(".answer", row).textContent = remark ? remark[2] : utterance.replace(`${question} `, "");
  const share = confidence === null ? "" : ` ${Math.round(100 * confidence)}%`;
  $(".certainty", row).textContent = corrected ? "taught" : certainty + share;
  $(".certainty", row).classList.add(corrected ? "taught" : certainty);
  showAge($("time", row), exchange.time);
  const [frame, teach] = [$(".frame", row), $(".teach", row)];
  if (exchange.picture) $("img", row).src = frameOf(exchange);
  fitToImage($(".picture", row));
  showBoxes($(".picture", row), exchange.boxes);
  frame.addEventListener("click", () => enlarge(exchange));
  teach.setAttribute("aria-label", `Correct the answer to: ${question}`);
  teach.addEventListener("click", () => onCorrect(exchange));
  return row;
}

/** A restart keeps the row, but perhaps not its frame. */
function update(row, exchange) {
  row.classList.toggle("replaced", exchange.replaced);
  $(".frame", row).hidden = $(".teach", row).hidden = !exchange.picture;
}

export function showTalk(oldestFirst, onCorrect) {
  exchanges = [...oldestFirst].reverse();
  showList($("#talk"), exchanges, (exchange) => create(exchange, onCorrect), update);
  setText($("#latest"), exchanges[0]?.utterance ?? "");
}

fitToImage($(".picture", dialog));
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
