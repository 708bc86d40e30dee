// One trace over time: when the game waits and for what, and how many stand-ins it shows.

const LANE = 22;
const AXIS = 24;
const NAMED_LANES = 6;

// Draws the ticks, and returns where a time lies.
function drawAxis(pen, seconds, left, width, height) {
  const [unit, name] = seconds > 10800 ? [3600, "h"] : seconds > 240 ? [60, "min"] : [1, "s"];
  const least = Math.max(seconds, 0.01) / unit / Math.max(1, (width - left) / 80);
  const step = [1, 2, 5, 10].map(factor => factor * 10 ** Math.floor(Math.log10(least))).find(size => size >= least);
  const place = time => left + (time / Math.max(seconds, 0.01)) * (width - left - 1);
  for (let tick = 0; tick * step * unit <= seconds; ++tick) {
    const x = Math.round(place(tick * step * unit));
    paint(pen, themed("line"), {x, y: 0, w: 1, h: height - 4});
    figureLabel(pen, themed("soft"), `${+(tick * step).toFixed(3)} ${name}`, x + 4, height - AXIS / 2, width - x - 4);
  }
  return place;
}

function timeChart(title, height, seconds, draw) {
  const canvas = chart({ariaLabel: title}, (pen, width) => {
    const left = Math.min(260, width / 3);
    const name = (text, y) => label(pen, themed("soft"), text, 0, y, left - 12, true);
    return draw(pen, drawAxis(pen, seconds, left, width, height + AXIS), name);
  });
  canvas.style.height = `${height + AXIS}px`;
  return canvas;
}

function waitsChart(trace) {
  const total = waits => sum(waits, wait => wait.seconds);
  const byFile = [...grouped(trace.waits, wait => wait.path)].sort((a, b) => total(b[1]) - total(a[1]));
  const lanes = [["playing, and waiting", trace.waits], ...byFile.slice(0, NAMED_LANES)];
  const rest = byFile.slice(NAMED_LANES);
  if (rest.length > 0) lanes.push([counted(rest.length, "other file"), rest.flatMap(([, waits]) => waits)]);
  return timeChart("Waits over time", lanes.length * LANE, trace.seconds, (pen, place, name) => {
    const colour = themed("wait");
    paint(pen, themed("play"), {x: place(0), y: 3, w: place(trace.seconds) - place(0), h: LANE - 6});
    return lanes.flatMap(([title, waits], lane) => {
      name(title || "/", (lane + 0.5) * LANE);
      return waits.map(wait => {
        const x = Math.floor(place(wait.at));
        const box = {x, y: lane * LANE + 3, w: Math.max(1, Math.ceil(place(wait.at + wait.seconds)) - x), h: LANE - 6};
        paint(pen, colour, box);
        return {...box, describe: () => `${wait.path}: waits ${formatTime(wait.seconds)} at ${formatTime(wait.at)}`};
      });
    });
  });
}

function standInsChart(trace) {
  const height = 3 * LANE;
  const changes = trace.stand_ins.flatMap(shown => [[shown.at, 1], [shown.at + shown.seconds, -1]]);
  let [count, most] = [0, 1];
  const steps = changes.sort((a, b) => a[0] - b[0]).map(([at, change]) => {
    most = Math.max(most, (count += change));
    return {at, count};
  });
  return timeChart("Stand-ins over time", height, steps.at(-1).at, (pen, place, name) => {
    const colour = themed("blur");
    name(`stand-ins shown, at most ${most.toLocaleString("en")}`, height / 2);
    return steps.slice(0, -1).map((step, index) => {
      const [x, h] = [Math.round(place(step.at)), (step.count / most) * (height - 4)];
      const w = Math.round(place(steps[index + 1].at)) - x;
      paint(pen, colour, {x, y: height - h, w, h});
      return {x, y: 0, w, h: height, describe: () => `${counted(step.count, "stand-in")} at ${formatTime(step.at)}`};
    });
  });
}

function timeline(trace) {
  const facts = [
    `${formatTime(trace.seconds - trace.wait)} of play.`,
    trace.wait > 0 ? `Waits ${formatTime(trace.wait)}; the longest stall is ${formatTime(trace.longest_stall)}.`
                   : "No waits.",
    trace.stand_ins.length > 0 ? `On stand-ins for ${formatTime(trace.on_stand_ins)}, if the player stays.` : "",
  ];
  const stale = trace.resized.length + trace.moved.length + trace.gone.length;
  if (stale > 0) facts.push(`It is of another build: ${counted(stale, "file")} changed size, moved or went.`);
  return element("div", {}, element("h3", {}, trace.trace), element("p", {}, facts.join(" ")), waitsChart(trace),
    trace.stand_ins.length > 0 ? standInsChart(trace) : null);
}
