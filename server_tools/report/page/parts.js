// What the page's sections share. Names reach the page only as text nodes and canvas text, never as markup.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(child => child !== null));
  return made;
}

function section(id, title, lead, ...children) {
  return element("section", {id}, element("h2", {}, title), element("p", {}, lead), ...children);
}

function formatSize(bytes) {
  const units = ["B", "KB", "MB", "GB", "TB", "PB", "EB"];
  let unit = 0;
  for (; bytes >= 999.95 && unit + 1 < units.length; ++unit) bytes /= 1000;
  return `${bytes.toFixed(unit === 0 ? 0 : 1)} ${units[unit]}`;
}

function formatTime(seconds) {
  if (seconds < 120) return `${seconds.toFixed(seconds > 0 && seconds < 1 ? 2 : seconds < 10 ? 1 : 0)} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const themed = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

function grouped(items, key) {
  const groups = new Map();
  for (const item of items) (groups.get(key(item)) ?? groups.set(key(item), []).get(key(item))).push(item);
  return groups;
}

// Shows the first rows, and more on request, so that a long list costs nothing.
function table(headings, items, cells, shown = 8) {
  const body = element("tbody");
  const more = element("button", {onclick: () => extend(200)});
  function extend(count) {
    for (const item of items.slice(body.rows.length, body.rows.length + count)) {
      body.append(element("tr", {}, ...cells(item).map(cell => element("td", {}, cell))));
    }
    more.hidden = body.rows.length === items.length;
    more.textContent = `Show more (${(items.length - body.rows.length).toLocaleString("en")} left)`;
  }
  extend(shown);
  const head = element("thead", {}, element("tr", {}, ...headings.map(heading => element("th", {}, heading))));
  return element("div", {}, element("table", {}, head, body), more);
}

const tip = element("div", {className: "tip", hidden: true});

// A canvas that `draw(pen, width, height)` paints whenever its size or the theme changes. `draw` returns the boxes
// that answer to the pointer, the topmost last, each with a `describe()`.
function chart(properties, draw) {
  const canvas = element("canvas", {role: "img", ...properties});
  let boxes = [];
  canvas.boxesAt = ({offsetX: x, offsetY: y}) =>
    boxes.filter(box => x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h);
  canvas.redraw = () => {
    const {clientWidth: width, clientHeight: height} = canvas;
    Object.assign(canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {font: "12px system-ui, sans-serif", textBaseline: "middle"});
    boxes = draw(pen, width, height);
  };
  canvas.onpointerleave = () => { tip.hidden = true; };
  canvas.onpointermove = event => {
    const box = canvas.boxesAt(event).at(-1);
    tip.hidden = !box;
    if (!box) return;
    tip.textContent = box.describe();
    tip.style.left = "0";
    tip.style.left = `${Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 24))}px`;
    tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 4)}px`;
  };
  new ResizeObserver(canvas.redraw).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", canvas.redraw);
  return canvas;
}

function paint(pen, colour, {x, y, w, h}) {
  pen.fillStyle = colour;
  pen.fillRect(x, y, w, h);
}

// A figure is shown whole or not at all.
function figureLabel(pen, colour, text, x, y, width) {
  if (pen.measureText(text).width <= width) label(pen, colour, text, x, y, width);
}

// Text that is too long loses its end, or with `keepEnd` its start.
function label(pen, colour, text, x, y, width, keepEnd = false) {
  const letters = [...text];
  const cut = count => (keepEnd ? `…${letters.slice(-count).join("")}` : `${letters.slice(0, count).join("")}…`);
  for (let count = Math.min(letters.length, Math.floor(width / 4)); pen.measureText(text).width > width; --count) {
    if (count < 3) return;
    text = cut(count);
  }
  pen.fillStyle = colour;
  pen.fillText(text, x, y);
}
