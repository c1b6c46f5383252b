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
  showBoxes($(".picture", dialog), exchange.things);
  dialog.showModal();
}

function create(exchange, onCorrect) {
  const row = copy("#exchange");
  const { question, utterance, confidence, certainty, corrected } = exchange;
  row.classList.toggle("person", exchange.origin === "person" || corrected);
  $(".question", row).textContent = question;
  $(".answer", row).textContent = utterance.startsWith(question)
    ? utterance.slice(question.length).trim()
    : utterance;
  const share = confidence === null ? "" : ` ${Math.round(100 * confidence)}%`;
  $(".certainty", row).textContent = corrected ? "taught" : certainty + share;
  $(".certainty", row).classList.add(corrected ? "taught" : certainty);
  showAge($("time", row), exchange.time);
  const [frame, teach] = [$(".frame", row), $(".teach", row)];
  frame.hidden = teach.hidden = !exchange.picture;
  if (exchange.picture) $("img", row).src = frameOf(exchange);
  fitToImage($(".picture", row));
  showBoxes($(".picture", row), exchange.things);
  frame.addEventListener("click", () => enlarge(exchange));
  teach.setAttribute("aria-label", `Correct the answer to: ${question}`);
  teach.addEventListener("click", () => onCorrect(exchange));
  return row;
}

export function showTalk(oldestFirst, onCorrect) {
  exchanges = [...oldestFirst].reverse();
  const mark = (row, exchange) => row.classList.toggle("replaced", exchange.replaced);
  showList($("#talk"), exchanges, (exchange) => create(exchange, onCorrect), mark);
  setText($("#latest"), exchanges[0]?.utterance ?? "");
}

fitToImage($(".picture", dialog));
dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
