// Lays out the report. `update` and `simulation` are what `diff --json` and `simulate --json` print, or null.

const report = JSON.parse(document.getElementById("data").textContent);
const {update, simulation} = report;
const capital = text => text[0].toUpperCase() + text.slice(1);
const overhead = bytes => `The list of files and other overhead add ${formatSize(bytes)}.`;

function heading() {
  const what = update ? `Update from version ${update.from}` : "First install";
  const link = ({rate, latency}) => `${formatSize(rate)}/s and ${Math.round(latency * 1000)} ms`;
  const line = simulation ? `, simulated at ${link(simulation)}` : "";
  document.title = `${report.name} ${report.version}`;
  return element("header", {}, element("h1", {}, document.title), element("p", {}, what + line));
}

function verdict() {
  if (!simulation || simulation.passed === null) return null;
  return element("div", {className: `verdict ${simulation.passed ? "" : "failed"}`},
    element("b", {}, simulation.passed ? "Passed" : "Failed"),
    ...simulation.failures.map(failure => element("div", {}, failure)));
}

function figures() {
  const worst = field => formatTime(Math.max(...simulation.traces.map(trace => trace[field])));
  const which = simulation?.traces.length > 1 ? ", in the worst trace" : "";
  const shown = simulation ? [
    [formatTime(simulation.first_play.seconds), `to first play, for ${formatSize(simulation.first_play.bytes)}`],
    [worst("wait"), `of waits${which}`],
    [worst("longest_stall"), "the longest stall"],
    [worst("on_stand_ins"), `on stand-ins${which}`],
  ] : [
    [formatSize(update.playable), "to be playable"],
    [formatSize(update.complete), "to be complete"],
    [update.files.length.toLocaleString("en"), update.files.length === 1 ? "file differs" : "files differ"],
    [formatSize(report.full_size), "for a full download"],
  ];
  return element("div", {className: "figures"},
    ...shown.map(([value, name]) => element("div", {className: "figure"}, element("b", {}, value), name)));
}

function waitsSection() {
  return section("waits", "Waits", "Each trace is played as soon as the game can start.",
    ...simulation.traces.map(timeline));
}

function blameSection() {
  const causes = [...grouped(simulation.blame, blame => blame.cause).values()].flatMap(files => [
    element("h3", {}, capital(files[0].reason)),
    element("p", {}, `To mend it, ${files[0].remedy}.`),
    table(["File", "Size", "Wait"], files, file => [file.path || "/", formatSize(file.size), formatTime(file.wait)]),
  ]);
  if (simulation.untraced.length > 0) {
    causes.push(element("h3", {}, `New since ${simulation.from}, with no stand-in, and in no trace`),
      element("p", {}, "If the game reads them early, record a trace on this build."),
      table(["File", "Size"], simulation.untraced, file => [file.path, formatSize(file.bytes)]));
  }
  return causes.length > 0 ? section("blame", "Files to blame", "By cause, longest wait first.", ...causes) : null;
}

function patchSection() {
  const lead = `What a player with all of version ${update.from} downloads for each file. ` +
    overhead(update.overhead) +
    (update.patch ? "" : " No patch leads from that version, so changed chunks are fetched whole.");
  const cells = file =>
    [file.moved_from ? `${file.path} (from ${file.moved_from})` : file.path, file.change, formatSize(file.bytes)];
  return section("patch", "Patch", lead,
    treemap("The patch by file", update.files, file => file.change, ["File", "Change", "Download"], cells));
}

function bootSection() {
  const rest = Math.max(0, report.boot_size - sum(report.boot, file => file.bytes));
  const lead = `What a new player downloads before the game starts. ${overhead(rest)}`;
  const extension = file => file.path.match(/\.[^./]{1,12}$/)?.[0].toLowerCase() ?? "no extension";
  const cells = file => [file.path, formatSize(file.bytes)];
  return section("boot", "Boot set", lead,
    treemap("The boot set by file", report.boot, extension, ["File", "Download"], cells));
}

function trafficSection() {
  const rows = [["A first install, until playable", report.boot_size], ["A first install, complete", report.full_size]];
  if (update) rows.unshift(["The update, until playable", update.playable], ["The update, complete", update.complete]);
  for (const trace of simulation?.traces ?? []) {
    const name = `${update ? "The update" : "A first install"}, to the end of ${trace.trace}`;
    rows.push([name, simulation.first_play.bytes + trace.bytes]);
  }
  const players = element("input", {type: "number", min: 0, value: report.players, oninput: show});
  const price = element("input", {type: "number", min: 0, step: "any", value: 0.01, oninput: show});
  const list = element("div");
  function show() {
    const [count, each] = [players, price].map(input => Math.max(0, input.valueAsNumber || 0));
    const cost = bytes =>
      ((bytes / 1e9) * count * each).toLocaleString("en", {minimumFractionDigits: 2, maximumFractionDigits: 2});
    list.replaceChildren(table(["Download", "Each", counted(count, "player"), "Cost"], rows,
      ([name, bytes]) => [name, formatSize(bytes), formatSize(bytes * count), cost(bytes)], rows.length));
  }
  show();
  return section("traffic", "CDN traffic", "Bytes sent to players. Enter your own CDN's price.",
    element("div", {className: "bar"},
      element("label", {}, "Players", players), element("label", {}, "Price per GB", price)),
    list);
}

document.body.append(tip, element("main", {}, heading(), verdict(), figures(), simulation && waitsSection(),
  simulation && blameSection(), update && patchSection(), bootSection(), trafficSection()));
