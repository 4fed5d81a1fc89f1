// Text from models and visitors reaches the page only through textContent.
const $ = (id) => document.getElementById(id);

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className, dir: "auto" });
}

async function api(route, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${route}`, body && { ...post, body: JSON.stringify(body) })
    .catch(() => Promise.reject(new Error("The server does not answer. Is it still running?")));
  const content = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(content.error ?? `${response.status} ${response.statusText}`);
  return content;
}

const ask = (task, model, body) => api(`${task}?${new URLSearchParams({ model })}`, body);

/** Runs one piece of work at a time, in order, and shows why it failed. */
let queue = Promise.resolve();
function enqueue(work) {
  queue = queue.then(async () => {
    document.body.ariaBusy = "true";
    $("error").hidden = true;
    try {
      await work();
    } catch (error) {
      Object.assign($("error"), { textContent: error.message, hidden: false });
    }
    document.body.ariaBusy = "false";
  });
}

function on(id, type, work) {
  $(id).addEventListener(type, (event) => {
    event.preventDefault();
    enqueue(work);
  });
}

// Chat. Each model hears the same messages, and its own earlier replies.

let limits;
let conversations = []; // of { model, turns, candidates }

async function answered({ model }, context) {
  const { responses } = await ask("reply", model, {
    context: context.slice(-limits.turns).map((turn) => turn.slice(0, limits.turn_characters)),
    diversity: $("diversity").valueAsNumber,
    seed: Number($("seed").value),
  });
  if (!responses.length) {
    throw new Error(`${model} has no reply: it needs a detail, such as a number, that is not here.`);
  }
  return { model, turns: [...context, responses[0]], candidates: responses };
}

/** Changes every conversation, or none if any request fails. */
async function update(change, from = conversations) {
  conversations = await Promise.all(from.map(change));
  draw();
}

async function send() {
  const typed = $("message").value;
  if (!typed.trim()) return;
  await update((each) => answered(each, [...each.turns, typed.trim()]));
  if ($("message").value.startsWith(typed)) {
    $("message").value = $("message").value.slice(typed.length);
  }
}

const answerAgain = () =>
  update((each) => (each.turns.length ? answered(each, each.turns.slice(0, -1)) : each));

/** A model that joins the chat is given the visitor's messages so far. */
function chooseModels() {
  const messages = conversations[0]?.turns.filter((_, n) => n % 2 === 0) ?? [];
  return update(async (model, column) => {
    if (conversations[column]?.model === model) return conversations[column];
    let joined = { model, turns: [], candidates: [] };
    for (const message of messages) joined = await answered(joined, [...joined.turns, message]);
    return joined;
  }, [$("model").value, $("other").value].filter(Boolean));
}

function draw() {
  $("conversations").replaceChildren(...conversations.map(drawConversation));
  for (const turns of document.querySelectorAll(".turns")) turns.scrollTop = turns.scrollHeight;
  const replies = conversations.filter((each) => each.turns.length);
  $("spoken").textContent = replies.map((each) => `${each.model}: ${each.turns.at(-1)}`).join(" ");
}

function drawConversation({ model, turns, candidates }) {
  const section = $("conversation").content.firstElementChild.cloneNode(true);
  const list = section.querySelector(".turns");
  section.querySelector("h2").textContent = model;
  list.append(...turns.map((turn, n) => element("li", turn, n % 2 ? "bot" : "you")));
  section.querySelector(".choice").hidden = !candidates.length;
  const buttons = candidates.map((text) => element("button", text));
  const mark = (chosen) => buttons.forEach((button, n) => (button.ariaPressed = `${n === chosen}`));
  mark(candidates.indexOf(turns.at(-1)));
  buttons.forEach((button, n) =>
    button.addEventListener("click", () => {
      list.lastChild.textContent = turns[turns.length - 1] = candidates[n];
      list.scrollTop = list.scrollHeight;
      mark(n);
    }),
  );
  section.querySelector(".candidates").append(...buttons);
  return section;
}

function showDiversity() {
  $("diversity-value").value = $("diversity").valueAsNumber.toFixed(1);
}

// Interpolation

async function interpolate() {
  const { sentences } = await ask("sentence", $("vae").value, {
    interpolate: [$("from").value, $("to").value],
    steps: $("steps").valueAsNumber,
  });
  $("path").replaceChildren(
    ...sentences.map((text, n) => {
      const item = element("li", text, text === sentences[n - 1] ? "repeat" : "");
      item.dataset.position = (n / (sentences.length - 1)).toFixed(2);
      return item;
    }),
  );
}

// Start

const VIEWS = ["chat", "interpolation"];

function show(chosen) {
  for (const view of VIEWS) {
    $(view).hidden = view !== chosen;
    $(`show-${view}`).ariaPressed = `${view === chosen}`;
  }
  $(chosen === "chat" ? "message" : "from").focus();
}

async function start() {
  const description = await api("models");
  limits = description.limits;
  const able = (task) => description.models.filter((model) => model.tasks.includes(task));
  const [repliers, vaes] = [able("reply"), able("sentence")];
  for (const [id, models] of [["model", repliers], ["other", repliers], ["vae", vaes]]) {
    $(id).append(...models.map(({ name }) => new Option(name, name)));
  }
  for (const id of ["message", "from", "to"]) $(id).maxLength = limits.turn_characters;
  $("steps").max = limits.responses;
  $("other").value = repliers[1]?.name ?? "";
  $("other").parentElement.hidden = repliers.length < 2;
  $("diversity").value = repliers[0]?.defaults.diversity;
  $("seed").value = repliers[0]?.defaults.seed ?? 0;
  $("show-chat").hidden = !repliers.length;
  $("show-interpolation").hidden = !vaes.length;
  showDiversity();
  show(repliers.length ? "chat" : "interpolation");
  await chooseModels();
}

for (const view of VIEWS) $(`show-${view}`).addEventListener("click", () => show(view));
$("diversity").addEventListener("input", showDiversity);
on("say", "submit", send);
on("model", "change", chooseModels);
on("other", "change", chooseModels);
on("diversity", "change", answerAgain);
on("seed", "change", answerAgain);
on("reseed", "click", () => {
  $("seed").value = Math.floor(Math.random() * 100000);
  return answerAgain();
});
on("reset", "click", () => update(({ model }) => ({ model, turns: [], candidates: [] })));
on("interpolate", "submit", interpolate);
enqueue(start);
