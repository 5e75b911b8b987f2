// The page's state, and what its controls do.

import { pagesOf, passagesOf } from "./paging.js";
import { $, coloured, draw, element } from "./results.js";
import { WORDS } from "./words.js";

let language = localStorage.language ?? (navigator.language.startsWith("zh") ? "zh" : "en");
let info = null;
let file = null;
let result = null; // The documents, their passages, the count of each label, and a file's name.
let failure = null;
const hidden = new Set();
const running = new Map();

class Refusal extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

async function ask(path, body, signal) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    // Header values are ASCII, as keys are: anything else can only be wrong.
    headers: sessionStorage.apiKey
      ? { Authorization: `Bearer ${sessionStorage.apiKey.replace(/[^ -~]/g, "?")}` }
      : {},
    body: body instanceof Blob ? body : JSON.stringify(body),
    signal,
  }).catch(() => Promise.reject(new Refusal(0, "")));
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Refusal(response.status, detail);
}

/** Runs `work` in place of any earlier work of its kind, and shows its failure. */
async function attempt(kind, work) {
  running.get(kind)?.abort();
  const control = new AbortController();
  running.set(kind, control);
  failure = null;
  showStatus();
  try {
    await work(control.signal);
  } catch (error) {
    if (control.signal.aborted) return;
    if (error.status === 401) Object.assign($("unlock"), { hidden: false }).elements.key.select();
    if (error.status !== 401 || sessionStorage.apiKey) failure = error;
  }
  if (running.get(kind) === control) running.delete(kind);
  showStatus();
}

function showStatus() {
  $("busy").hidden = !running.has("tag") && !running.has("download");
  $("results").ariaBusy = running.size > 0;
  $("error").hidden = !failure;
  const [heading, detail] = $("error").children;
  heading.textContent = WORDS[language][failure?.status] ?? WORDS[language].failed;
  detail.textContent = failure?.status === 401 ? "" : failure?.message;
}

function translate() {
  const words = WORDS[language];
  document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";
  for (const part of document.querySelectorAll("[data-word]")) {
    part.textContent = words[part.dataset.word];
  }
  $("text").placeholder = $("text").ariaLabel = words.prompt;
  showStatus();
}

function connect() {
  return attempt("connect", async (signal) => {
    info = await (await ask("info", undefined, signal)).json();
    $("model").textContent = info.model;
    $("unlock").hidden = true;
    tag();
  });
}

function tag() {
  if (!file && !$("text").value.trim()) return;
  attempt("tag", async (signal) => {
    running.get("show")?.abort();
    running.delete("show");
    result = null;
    $("results").hidden = true;
    const { documents, problems = [] } = await (file ? tagFile(signal) : tagText(signal));
    const counts = new Map();
    for (const { entities } of documents) {
      for (const { label } of entities) counts.set(label, (counts.get(label) ?? 0) + 1);
    }
    result = { documents, counts, passages: passagesOf(documents), name: file?.name };
    $("problems").textContent = problems.join("\n");
    $("problems").hidden = !problems.length;
    await show(1);
  });
}

async function tagText(signal) {
  const text = $("text").value;
  const texts = $("whole").checked ? [text] : text.replace(/\n$/, "").split("\n");
  return { documents: await (await ask("tag", { texts }, signal)).json() };
}

async function tagFile(signal) {
  if (file.size > info?.limits.body) {
    throw new Refusal(413, WORDS[language].limit(info.limits.body / 1e6));
  }
  const query = new URLSearchParams({ name: file.name, whole: $("whole").checked });
  for (const name of ["column", "encoding", "format"]) {
    if ($(name).value.trim()) query.set(name, $(name).value.trim());
  }
  // Read here, so that a folder, or a file that has since changed, is not blamed on the server.
  const body = new Blob([await file.arrayBuffer()]);
  const answer = await (await ask(`page/file?${query}`, body, signal)).text();
  // A table's long numbers would be rounded on their way back to the server.
  return JSON.parse(answer, (_, value, { source } = {}) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (source ?? value) : value,
  );
}

/** Documents or passages, with only the entities that pass. One that has no score is certain. */
function filtered(parts) {
  const least = $("least").valueAsNumber;
  const passes = ({ label, score }) => !hidden.has(label) && (score ?? 1) >= least;
  return parts.map((part) => ({ ...part, entities: part.entities.filter(passes) }));
}

function show(wanted = $("page").valueAsNumber || 1) {
  if (!result) return;
  const total = (parts) => parts.reduce((sum, { entities }) => sum + entities.length, 0);
  const passages = filtered(result.passages);
  const counts = [total(passages), total(result.passages)];
  let pages = pagesOf(passages);
  // What a filter leaves should not have to be looked for on page after page.
  if (pages.length > 1 && counts[0] < counts[1]) {
    pages = pagesOf(passages.filter(({ entities }) => entities.length));
  }
  const number = Math.max(1, Math.min(Math.trunc(wanted), pages.length));
  const turned = number !== $("page").valueAsNumber;
  Object.assign($("page"), { value: number, max: pages.length });
  $("n-pages").textContent = pages.length;
  $("pages").hidden = pages.length === 1;
  $("previous").disabled = number === 1;
  $("next").disabled = number === pages.length;
  $("least-shown").value = $("least").valueAsNumber.toFixed(2);
  $("count").textContent = WORDS[language].count(...counts.map((n) => n.toLocaleString("en")));
  return attempt("show", async (signal) => {
    const marks = await (await ask("page/marks", pages[number - 1], signal)).json();
    draw(pages[number - 1], marks, result.documents.length > 1, WORDS[language]);
    drawLabels(marks.hues);
    $("results").hidden = false;
    if (turned) $("passages").scrollTop = $("entities").scrollTop = 0;
  });
}

function drawLabels(hues) {
  const labels = Object.keys(hues).filter((label) => result.counts.has(label));
  const button = (hide, showing, ...content) => {
    const onclick = () => {
      for (const label of hide) hidden[showing ? "delete" : "add"](label);
      show(1);
    };
    return element("button", { type: "button", onclick }, ...content);
  };
  const chips = labels.map((label) => {
    const count = element("small", {}, result.counts.get(label).toLocaleString("en"));
    const chip = button([label], hidden.has(label), label, " ", count);
    return coloured(Object.assign(chip, { ariaPressed: !hidden.has(label) }), hues[label]);
  });
  const { all, none } = WORDS[language];
  if (labels.length > 2) chips.push(button(labels, true, all), button(labels, false, none));
  const focused = [...$("labels").children].indexOf(document.activeElement);
  $("labels").replaceChildren(...chips);
  chips[focused]?.focus();
}

function download(format) {
  const name = result.name ? `${result.name.replace(/\.\w+$/, "")}-entities` : "entities";
  attempt("download", async (signal) => {
    const table = await ask("page/table", { format, documents: filtered(result.documents) }, signal);
    const href = URL.createObjectURL(await table.blob());
    element("a", { href, download: `${name}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });
}

function take(chosen) {
  file = chosen ?? null;
  $("file").value = $("encoding").value = $("format").value = $("column").value = "";
  $("filename").textContent = file?.name;
  $("upload").hidden = !file;
  $("text").hidden = Boolean(file);
  if (file) tag();
}

const hasFiles = (event) => event.dataTransfer.types.includes("Files");
document.ondragover = (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("input").classList.add("dropping");
};
document.ondragleave = () => $("input").classList.remove("dropping");
document.ondrop = (event) => {
  if (!hasFiles(event)) return;
  event.preventDefault();
  $("input").classList.remove("dropping");
  const { files } = event.dataTransfer;
  if (files.length === 1) take(files[0]);
  else attempt("drop", () => Promise.reject(new Refusal("oneFile", "")));
};

$("input").onsubmit = (event) => {
  event.preventDefault();
  tag();
};
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.apiKey = $("key").value.trim();
  connect();
};
$("text").onkeydown = ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) tag();
};
$("language").onclick = () => {
  localStorage.language = language = language === "zh" ? "en" : "zh";
  translate();
  show();
};
$("choose").onclick = () => $("file").click();
$("file").onchange = () => take($("file").files[0]);
$("remove").onclick = () => take(null);
$("whole").onchange = $("encoding").onchange = $("format").onchange = tag;
$("least").oninput = () => show(1);
$("page").onchange = () => show();
$("previous").onclick = () => show($("page").valueAsNumber - 1);
$("next").onclick = () => show($("page").valueAsNumber + 1);
$("csv").onclick = () => download("csv");
$("xlsx").onclick = () => download("xlsx");

translate();
connect();
