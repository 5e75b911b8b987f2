// Drawing one page of results. Text is only ever set as text; the marks come escaped by the server.

const COLUMNS = ["number", "text", "label", "score", "value", "kb_id", "offsets"];
const ALWAYS = ["text", "label", "offsets"];

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function coloured(made, hue) {
  made.style.setProperty("--hue", hue);
  return made;
}

/** `marks` is the server's layout of the passages. */
export function draw(passages, marks, numbered, words) {
  const blocks = marks.html.map((innerHTML) => element("div", { className: "onoma", innerHTML }));
  const rows = passages.flatMap(({ number, entities }, index) => {
    if (numbered) blocks[index].dataset.number = number;
    return entities.map((entity) => ({
      entity,
      block: blocks[index],
      cells: cellsOf(entity, numbered ? number : null, marks.hues),
    }));
  });
  const columns = COLUMNS.filter((name) => ALWAYS.includes(name) || rows.some((r) => r.cells[name]));
  const line = (tag, cells) =>
    element("tr", {}, ...columns.map((name) => element(tag, { className: name }, cells[name] ?? "")));
  const body = element("tbody");
  for (const row of rows) {
    row.line = body.appendChild(Object.assign(line("td", row.cells), { tabIndex: 0 }));
    row.line.onfocus = () => select(row);
  }
  $("passages").replaceChildren(...blocks);
  $("passages").onclick = ({ target }) => {
    const mark = target.closest("mark");
    const row = mark && rows.find((row) => row.block.contains(mark) && isMarkOf(mark, row.entity));
    if (row) select(row);
  };
  $("entities").firstChild.replaceChildren(element("thead", {}, line("th", words)), body);
}

function cellsOf({ start, end, fragments, label, text, score, value, kb_id }, number, hues) {
  return {
    number,
    text,
    label: coloured(element("span", { className: "tag" }, label), hues[label]),
    score: score?.toFixed(2),
    value: typeof value === "object" ? described(value) : value?.toString(),
    kb_id,
    offsets: (fragments ?? [[start, end]]).map((span) => span.join("–")).join(", "),
  };
}

function described(value) {
  const shown = (part) => (typeof part === "object" ? JSON.stringify(part) : part);
  return Object.entries(value)
    .map(([name, part]) => `${name}: ${shown(part)}`)
    .join(", ");
}

/** A mark's tooltip has a line for each entity that it shows. */
function isMarkOf(mark, { label, start, end }) {
  const isOwn = (line) => line.startsWith(`${label}: `) && line.includes(` [${start}, ${end})`);
  return mark.title.split("\n").some(isOwn);
}

function select({ entity, block, line }) {
  for (const old of document.querySelectorAll(".selected")) old.classList.remove("selected");
  const marks = [...block.querySelectorAll("mark")].filter((mark) => isMarkOf(mark, entity));
  for (const part of [line, ...marks]) part.classList.add("selected");
  for (const part of [marks[0], line]) part?.scrollIntoView({ block: "nearest" });
}
