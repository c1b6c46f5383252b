// Keeps the page up with the robot.

import { setClock } from "./ages.js";
import { $, fitToImage, openPanel, setText, showBoxes } from "./dom.js";
import { watchLessons } from "./lessons.js";
import { get, hangUp, post, Unreachable } from "./robot.js";
import { showTalk } from "./talk.js";
import { clearReplies, correct } from "./tell.js";
import { watchThings } from "./things.js";
import { watchTimeline } from "./timeline.js";
import { watchWatches } from "./watches.js";

const PERIOD = 250; // milliseconds between looks at the robot
const SLOW_PERIOD = 1000;
const ACTIVITIES = {
  loading: "Loading the models…",
  inactive: "Inactive",
  idle: "Watching",
  thinking: "Thinking",
  speaking: "Speaking",
  listening: "Listening",
  lost: "Reconnecting…",
};
const PANELS = { timeline: watchTimeline, things: watchThings, lessons: watchLessons };

const picture = $("#screen .picture");
let state = { revision: "", lessons: [] };

function showStatus(activity, notice) {
  $("#status").className = activity;
  setText($("#status"), ACTIVITIES[activity]);
  setText($("#notice"), notice);
  picture.classList.toggle("stale", notice !== "");
}

async function watchState() {
  const before = state;
  try {
    state = await get(`state?revision=${state.revision}`);
  } catch (error) {
    state = { ...state, active: false, camera: false };
    hangUp();
    showStatus("lost", error.message);
    throw error;
  }
  const { activity, active, camera, exchanges } = state;
  if ((active && !before.active) || (camera && !before.camera)) clearReplies(".failed");
  if (before.lessons.some((id) => !state.lessons.includes(id))) clearReplies("[aria-busy=false]");
  setClock(state.time);
  if (exchanges) showTalk(exchanges, correct);
  if (activity === "loading") $("#talk .empty").hidden = true;
  if (!camera) showBoxes(picture, []);
  setText($("#mute"), state.muted ? "Unmute" : "Mute");
  showStatus(activity, camera ? "" : active ? "No frames from the camera" : ACTIVITIES[activity]);
}

async function watchCamera() {
  const read = async (response) => [await response.blob(), response.headers.get("Selftalk-Boxes")];
  const [frame, boxes] = await get("camera.jpg", read);
  if (!frame.size) return;
  const previous = $("#camera").src;
  $("#camera").src = URL.createObjectURL(frame);
  showBoxes(picture, JSON.parse(boxes));
  picture.hidden = false;
  URL.revokeObjectURL(previous);
}

async function watchPanel() {
  const panel = $(".panel:not([hidden])");
  if (!PANELS[panel.id]) return;
  const told = (error) => error instanceof Unreachable || state.activity === "loading";
  const fault = await PANELS[panel.id]().then(() => "", (error) => (told(error) ? "" : error.message));
  setText($(":scope > .fault", panel), fault);
}

/** The next round begins when the last has ended, so a slow link only sees fewer frames. */
async function repeat(job, period) {
  for (;;) {
    const pause = document.hidden ? period : await job().then(() => period, () => SLOW_PERIOD);
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

for (const button of document.querySelectorAll("nav button")) {
  button.addEventListener("click", () => {
    openPanel(button.getAttribute("aria-controls"));
    watchPanel();
  });
}
$("#mute").addEventListener("click", () => post("mute", { muted: !state.muted }).catch(() => {}));
fitToImage(picture);

repeat(watchState, PERIOD);
repeat(watchCamera, PERIOD);
repeat(watchPanel, SLOW_PERIOD);
repeat(watchWatches, SLOW_PERIOD);
