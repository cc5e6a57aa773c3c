// What the report's page and the scoreboard's share. Each page's own script follows this one.
"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const main = document.querySelector("main");
const TYPES = "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128".split(" ");

// Children that are strings become text nodes, so nothing from a report is ever read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter((child) => child));
  return node;
}
const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const brief = (x) => (x > 1e300 ? "infinite" : String(Number(x.toPrecision(3))));

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)).push(item);
  }
  return groups;
}

function section(id, title, ...children) {
  main.append(el("section", { id }, el("h2", {}, title), ...children));
  document.querySelector("nav").append(el("a", { href: `#${id}` }, title));
}

// Its contents are made only when it is first opened.
function fold(summary, contents, open = false) {
  const node = el("details", {}, el("summary", {}, ...summary));
  const make = () => node.children.length === 1 && node.append(el("div", {}, contents()));
  node.addEventListener("toggle", make);
  if (open) make();
  node.open = open;
  return node;
}

function paged(items, draw, first = 50) {
  const list = el("div");
  const more = el("button");
  let next = 0;
  more.onclick = () => {
    const size = next ? 100 : first;
    list.append(...items.slice(next, next + size).map((item, i) => draw(item, next + i)));
    next += size;
    more.hidden = next >= items.length;
    more.textContent = `Show more (${Math.max(items.length - next, 0).toLocaleString("en")} left)`;
  };
  more.onclick();
  return el("div", {}, list, more);
}
