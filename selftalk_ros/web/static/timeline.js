// What has happened.

import { showAge } from "./ages.js";
import { $, copy, setText, showList } from "./dom.js";
import { get } from "./robot.js";

function create({ time }) {
  const row = copy("#happening");
  showAge($("time", row), time);
  return row;
}

export async function watchTimeline() {
  const update = (row, { text }) => setText($(".description", row), text); // a name may be deleted
  showList($("#timeline"), (await get("timeline")).happenings.reverse(), create, update);
}
