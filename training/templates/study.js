const form = document.querySelector("form");
const items = [...form.querySelectorAll(".item")];
const newRater = () => crypto.getRandomValues(new Uint32Array(2)).join("");
let rater = newRater();

function showProgress() {
  const isDone = (item) =>
    item.querySelectorAll(":checked").length === item.querySelectorAll("fieldset").length;
  const done = items.filter(isDone).length;
  document.querySelector("#progress").textContent = `${done} of ${items.length} done`;
}

function remember() {
  showProgress();
  localStorage.setItem(study, JSON.stringify({ rater, fields: [...new FormData(form)] }));
}

function save() {
  const ratings = {};
  for (const [name, value] of new FormData(form)) {
    const [number, field] = name.split(".");
    if (value) (ratings[number] ??= {})[field] = value;
  }
  const file = JSON.stringify({ format: 1, study, rater, saved: Date.now(), ratings }, null, 1);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([file], { type: "application/json" }));
  link.download = `ratings-${rater}.json`;
  link.click();
}

function startAgain() {
  if (!confirm("Clear these ratings? Save them first if they should count.")) return;
  form.reset();
  rater = newRater();
  remember();
}

for (const image of form.querySelectorAll("img")) image.src = pictures[image.dataset.picture];
form.addEventListener("input", remember);
form.addEventListener("submit", (event) => event.preventDefault());
document.querySelector("#save").addEventListener("click", save);
document.querySelector("#reset").addEventListener("click", startAgain);

showProgress();

function restore() {
  const kept = JSON.parse(localStorage.getItem(study));
  if (!kept) return;
  rater = kept.rater;
  for (const [name, value] of kept.fields) form.elements[name].value = value;
  showProgress();
}

// Chromium may lose what a local file stores if the file asks for its storage while it loads.
addEventListener("load", () => setTimeout(restore, 200));
