// Users' text reaches the page only through textContent and append, never as markup.
const CONTEXTS_AT_ONCE = 8;
const ROWS_AT_ONCE = 40;

function element(tag, className, ...children) {
  const result = document.createElement(tag);
  result.className = className;
  result.append(...children);
  return result;
}

function makeSwitch(root) {
  const panels = root.querySelectorAll(":scope > .panel");
  const show = () => {
    const select = root.querySelector(".chooser select");
    const chosen = select ? select.selectedIndex : Number(root.querySelector(":checked").value);
    panels.forEach((panel, index) => (panel.hidden = index !== chosen));
  };
  root.addEventListener("change", show);
  show();
}

// Rows stay in their section. The first click puts the best first; cells with no value go last.
function sortBy(table, heading) {
  const column = heading.cellIndex;
  const isNumeric = table.querySelector(`td:nth-child(${column + 1})[data-value]`) !== null;
  const ascending = heading.ariaSort
    ? heading.ariaSort === "descending"
    : !isNumeric || heading.dataset.better === "-1";
  for (const each of heading.parentNode.cells) each.ariaSort = null;
  heading.ariaSort = ascending ? "ascending" : "descending";

  const sign = ascending ? 1 : -1;
  const order = (a, b) => {
    if (!isNumeric) return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
    const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
    return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
  };
  for (const body of table.tBodies) {
    const rows = [...body.querySelectorAll("tr:not(.title)")];
    body.append(...rows.sort((a, b) => order(a.cells[column], b.cells[column])));
  }
}

function highlighted(tag, text, patterns) {
  const words = patterns.map((pattern) => pattern.source).join("|");
  const pieces = words ? text.trim().split(new RegExp(`(${words})`, "iu")) : [text.trim()];
  const result = element(tag, "", ...pieces.map((s, i) => (i % 2 ? element("mark", "", s) : s)));
  result.normalize();
  result.dir = "auto";
  return result;
}

function exampleCard(context, answers, patterns) {
  const turns = context.map((turn) => highlighted("p", turn, patterns));
  const rows = answers.map(([name, texts]) => {
    const items = texts.map((text) => highlighted("li", text, patterns));
    return element("div", "answer", element("p", "", name), element("ul", "", ...items));
  });
  return element("div", "card example", element("div", "turns", ...turns), ...rows);
}

function makeExamples(root) {
  const $ = (selector) => root.querySelector(selector);
  const { names, rows } = JSON.parse($("script").textContent);
  let patterns, systems, found, size, start;

  function search() {
    const words = $("input").value.split(/\s+/).filter(Boolean);
    patterns = words.map((word) => new RegExp(word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "iu"));
    systems = $(".system").value ? [Number($(".system").value)] : [...names.keys()];
    const scope = $(".scope").value;
    found = rows.filter((row) => {
      const texts = [
        ...(scope === "replies" ? [] : row.context),
        ...(scope === "all" ? row.references : []),
        ...(scope === "contexts" ? [] : systems.flatMap((system) => row.replies[system])),
      ];
      return patterns.every((pattern) => texts.some((text) => pattern.test(text)));
    });
    size = Math.min(CONTEXTS_AT_ONCE, Math.ceil(ROWS_AT_ONCE / systems.length));
    show(0);
  }

  function show(first) {
    start = first;
    const shown = found.slice(start, start + size);
    const cards = shown.map((row) => {
      const answers = systems.map((system) => [names[system], row.replies[system]]);
      if (row.references.length) answers.unshift(["Reference", row.references]);
      return exampleCard(row.context, answers, patterns);
    });
    $(".found").replaceChildren(...cards);
    $(".count").textContent = found.length
      ? `Contexts ${start + 1} to ${start + shown.length} of ${found.length}.`
      : "No context has all of these words.";
    $(".previous").disabled = start === 0;
    $(".next").disabled = start + size >= found.length;
  }

  function turn(pages) {
    show(start + pages * size);
    $(".filters").scrollIntoView();
  }

  $(".filters").addEventListener("input", search);
  $(".previous").addEventListener("click", () => turn(-1));
  $(".next").addEventListener("click", () => turn(1));
  search();
}

document.querySelectorAll(".switch").forEach(makeSwitch);
document.querySelectorAll(".examples").forEach(makeExamples);
for (const heading of document.querySelectorAll(".sortable thead th")) {
  heading.addEventListener("click", () => sortBy(heading.closest("table"), heading));
}
