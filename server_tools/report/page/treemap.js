// Files as nested boxes, by their bytes. The work of drawing is bounded by the pixels, not by the number of files.

const PALETTE = ["#7fb7e0", "#8fd0a0", "#f2c46d", "#c4a5de", "#f0a08c", "#7fd0cb", "#e7a6c7"];
const OTHER = "#c3c9c1";
const ON_COLOUR = "#17201a";
const SMALLEST_AREA = 30;
const HEADING = 18;

function buildTree(files) {
  const folder = (name, parent) => ({name, parent, bytes: 0, count: 0, folders: new Map(), children: []});
  const root = folder("", null);
  for (const file of files) {
    const names = file.path.split("/");
    const name = names.pop();
    let here = root;
    for (const step of names) {
      if (!here.folders.has(step)) here.children.push(here.folders.set(step, folder(step, here)).get(step));
      here = here.folders.get(step);
    }
    here.children.push({name, parent: here, bytes: file.bytes, count: 1, file});
    for (; here; here = here.parent) Object.assign(here, {bytes: here.bytes + file.bytes, count: here.count + 1});
  }
  return root;
}

const ancestry = node => (node.parent ? [...ancestry(node.parent), node] : [node]);
const pathOf = node => ancestry(node).slice(1).map(step => step.name).join("/");
const largestFirst = folder => (folder.sorted ??= folder.children.sort((a, b) => b.bytes - a.bytes));
const largestFile = node => node.file ?? largestFile(largestFirst(node)[0]);

// The children that can be seen in this area, and one node for all the rest.
function visibleChildren(folder, area) {
  const children = largestFirst(folder).filter(child => child.bytes * area >= SMALLEST_AREA * folder.bytes);
  const bytes = folder.bytes - sum(children, child => child.bytes);
  if (bytes === 0) return children;
  const count = folder.count - sum(children, child => child.count);
  const like = largestFile(folder.children[children.length]);
  const rest = {name: counted(count, "small file"), parent: folder, bytes, like};
  return [...children, rest].sort((a, b) => b.bytes - a.bytes);
}

// Lays nodes out in rows, each of which grows for as long as that makes its boxes squarer.
function squarify(nodes, {x, y, w, h}, place) {
  const scale = (w * h) / sum(nodes, node => node.bytes);
  for (let first = 0, end = 0; first < nodes.length; first = end) {
    const side = Math.min(w, h);
    const worst = (area, last) => {
      const square = (area / side) ** 2;
      return Math.max((nodes[first].bytes * scale) / square, square / (nodes[last].bytes * scale));
    };
    let area = nodes[end++].bytes * scale;
    while (end < nodes.length && worst(area + nodes[end].bytes * scale, end) <= worst(area, end - 1)) {
      area += nodes[end++].bytes * scale;
    }
    const depth = area / side;
    let along = 0;
    for (const node of nodes.slice(first, end)) {
      const length = (node.bytes * scale) / depth;
      place(node, w >= h ? {x, y: y + along, w: depth, h: length} : {x: x + along, y, w: length, h: depth});
      along += length;
    }
    [x, y, w, h] = w >= h ? [x + depth, y, w - depth, h] : [x, y + depth, w, h - depth];
  }
}

function drawTree(pen, top, bounds, colourOf) {
  const boxes = [];
  const [ink, shades] = [themed("ink"), [themed("fill"), themed("line")]];
  function draw(node, place, depth) {
    let name = node.name;
    while (node.children?.length === 1 && node.children[0].children) name += `/${(node = node.children[0]).name}`;
    const [x, y, w, h] = [place.x + 0.5, place.y + 0.5, Math.max(place.w - 1, 0.5), Math.max(place.h - 1, 0.5)];
    const change = node.file?.change ? `, ${node.file.change}` : "";
    const detail = node.children ? ` in ${counted(node.count, "file")}` : change;
    boxes.push({...place, node, describe: () => `${pathOf(node)}: ${formatSize(node.bytes)}${detail}`});
    if (node.children && w > 60 && h > 2.5 * HEADING) {
      paint(pen, shades[depth % 2], {x, y, w, h});
      const title = `${name}  ${formatSize(node.bytes)}`;
      label(pen, ink, pen.measureText(title).width <= w - 10 ? title : name, x + 5, y + HEADING / 2 + 1, w - 10);
      return fill(node, {x: x + 2, y: y + HEADING, w: w - 4, h: h - HEADING - 2}, depth + 1);
    }
    paint(pen, colourOf(node.like ?? largestFile(node)), {x, y, w, h});
    if (w > 44 && h > 17) label(pen, ON_COLOUR, node.children ? `${name}/` : name, x + 4, y + 10, w - 8);
    if (w > 44 && h > 33) figureLabel(pen, `${ON_COLOUR}b0`, formatSize(node.bytes), x + 4, y + 25, w - 8);
  }
  function fill(folder, place, depth) {
    squarify(visibleChildren(folder, place.w * place.h), place, (child, part) => draw(child, part, depth));
  }
  if (top.bytes > 0) fill(top, bounds, 0);
  else label(pen, themed("soft"), "Nothing here is downloaded.", 0, 20, bounds.w);
  return boxes;
}

// The heaviest kinds get a colour each.
function colourKinds(files, kindOf) {
  const kinds = [...grouped(files, kindOf)].map(([kind, members]) => [kind, sum(members, file => file.bytes)]);
  const heaviest = kinds.filter(([, bytes]) => bytes > 0).sort((a, b) => b[1] - a[1]);
  const colours = new Map(heaviest.slice(0, PALETTE.length).map(([kind], rank) => [kind, PALETTE[rank]]));
  const entries = heaviest.slice(0, PALETTE.length);
  const rest = sum(heaviest.slice(entries.length), ([, bytes]) => bytes);
  if (rest > 0) entries.push(["the rest", rest]);
  const legend = element("div", {className: "bar legend"}, ...entries.map(([kind, bytes], rank) => {
    const swatch = element("i");
    swatch.style.background = PALETTE[rank] ?? OTHER;
    return element("span", {}, swatch, `${kind} ${formatSize(bytes)}`);
  }));
  return {legend, colourOf: file => colours.get(kindOf(file)) ?? OTHER};
}

// `files` are largest first. A click goes into a folder; the table lists what the map shows.
function treemap(title, files, kindOf, headings, cells) {
  const {legend, colourOf} = colourKinds(files, kindOf);
  const crumbs = element("div", {className: "crumbs"});
  const list = element("div");
  const filter = element("input", {type: "search", placeholder: "Filter by path", ariaLabel: "Filter by path"});
  let [top, matching] = [null, files];
  const canvas = chart({className: "treemap", ariaLabel: title},
    (pen, w, h) => drawTree(pen, top, {x: 0, y: 0, w, h}, colourOf));
  function show(folder) {
    top = folder;
    const steps = ancestry(folder).flatMap(step =>
      [step.parent ? " / " : "", element("button", {onclick: () => show(step)}, step.name || "All files")]);
    crumbs.replaceChildren(...steps, ` · ${formatSize(folder.bytes)} in ${counted(folder.count, "file")}`);
    const prefix = folder.parent ? `${pathOf(folder)}/` : "";
    list.replaceChildren(table(headings, matching.filter(file => file.path.startsWith(prefix)), cells));
    canvas.redraw();
  }
  canvas.onclick = event => {
    const folder = canvas.boxesAt(event).find(box => box.node.children);
    if (folder) show(folder.node);
    tip.hidden = true;
  };
  filter.oninput = () => {
    const wanted = filter.value.toLowerCase();
    matching = files.filter(file => file.path.toLowerCase().includes(wanted));
    show(buildTree(matching));
  };
  show(buildTree(files));
  return element("div", {}, element("div", {className: "bar"}, crumbs, filter), canvas, legend, list);
}
