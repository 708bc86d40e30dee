"""The HTML report of `diff` and `simulate`, in headless Chromium."""

import html
import json
import os
import re
import subprocess

import pytest
from programs import noise

pytestmark = pytest.mark.only("linux")

CHROMIUM = """chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --window-size=1200,900 --dump-dom""".split()
DATA = re.compile(r'(?<=type="application/json">).*?(?=</script>)')
MARKUP = [
    "</script><script>throw 1</script>",
    "<img src=x onerror=\"throw 2\">&amp;'.png",
    "<!--<script>",
    "__proto__/constructor",
    "文本/{}${x}\u2028.txt",
]

# Uses the page as a reader would, and leaves what it saw in the title.
PROBE = """
<script>const errors = []; addEventListener("error", event => errors.push(event.message), true);</script>
<script type="module">
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(each => each.textContent);
const type = (input, value) => Object.assign(input, {value}).dispatchEvent(new Event("input"));
function point(canvas, kind, x, y) {
  const {left, top} = canvas.getBoundingClientRect();
  canvas.dispatchEvent(new PointerEvent(kind, {clientX: left + x, clientY: top + y}));
}
all("canvas").forEach(canvas => canvas.redraw());
const seen = {errors, heading: texts("h1"), verdict: texts(".verdict b")};
seen.sections = all("section").map(each => each.id);
seen.inked = all("canvas").every(it => it.getContext("2d").getImageData(0, 0, it.width, it.height).data.some(Boolean));
for (const id of seen.sections) seen[id] = texts(`#${id} td:first-child`);
const map = all("#patch canvas")[0];
point(map, "pointermove", 30, 200);
seen.tip = texts(".tip")[0];
point(map, "click", 30, 200);
seen.crumbs = texts("#patch .crumbs button");
type(all("#patch input")[0], FILTER);
seen.filtered = texts("#patch td:first-child");
type(all("#traffic input")[0], 2e6);
seen.sent = texts("#traffic tbody tr:first-child td");
seen.elements = all("*").length;
seen.foreign = all("img, [src], [href], main script").length + performance.getEntriesByType("resource").length;
document.title = JSON.stringify(seen);
</script>
"""


def browse(world, page, wanted):
    probed = world.root / "probed.html"
    probed.write_text(page + PROBE.replace("FILTER", json.dumps(wanted)))
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    command = [*CHROMIUM, *as_root, f"--user-data-dir={world.root / 'browser'}", probed.as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", shown, re.DOTALL)[1]))
    assert seen["errors"] == [] and seen["inked"] and seen["foreign"] == 0
    return seen


def test_names_with_markup_stay_text(world):
    small = {name: noise(500, name) for name in MARKUP}
    large = {f"maps/{name}": noise(100_000, name) for name in MARKUP}
    world.publish("1", {"kept": "kept"})
    world.publish("2", small | large, 'boot_budget = "6.05MB"\n')
    trace = world.root / "<b>race.trace"
    events = [{"ms": 0, "read": path, "offset": 0, "length": 100_000, "size": 100_000} for path in large]
    trace.write_text("".join(f"{json.dumps(line)}\n" for line in [{"sprout_trace": 1, "started": 0}, *events]))
    page = world.root / "reports/2.html"
    options = ["--from", "1", "--trace", trace, "--rate", "100KB/s", "--max-wait", "1s", "--html", page]
    world.ops("simulate", "2", "--repo", world.repo, *options, ok=False)

    seen = browse(world, page.read_text(), "ONERROR")
    assert seen["sections"] == ["waits", "blame", "patch", "boot", "traffic"]
    assert seen["heading"] == ["Game 2"] and seen["verdict"] == ["Failed"]
    assert set(seen["blame"]) == set(large) and set(seen["boot"]) == set(small)
    assert set(seen["patch"]) > set(large)
    assert seen["tip"].split(": 100")[0] in large and seen["crumbs"] == ["All files", "maps"]
    assert seen["filtered"] == [f"maps/{MARKUP[1]}", MARKUP[1]]
    assert seen["traffic"][-1].endswith("<b>race.trace")


def test_a_diff_of_a_hundred_thousand_files_stays_a_small_page(world):
    world.publish("1", {"a": "a"})
    world.publish("2", {"a": "b"})
    world.ops("diff", "1", "2", "--repo", world.repo, "--html", world.root / "diff.html", "--players", "5")
    page = (world.root / "diff.html").read_text()
    data = json.loads(DATA.search(page)[0])
    assert data["players"] == 5 and [file["path"] for file in data["update"]["files"]] == ["a"]

    # Publishing so many would take long, and would test nothing more of the page.
    files = [{"path": f"world/{i % 3}/{i}.bin", "change": "added", "bytes": 200_000 - i} for i in range(100_000)]
    data["update"] |= {"files": files, "playable": 3_000_000}
    data["boot"] = files
    seen = browse(world, DATA.sub(lambda _: json.dumps(data), page), "/99999.")
    assert seen["sections"] == ["patch", "boot", "traffic"] and seen["elements"] < 500
    assert seen["crumbs"] == ["All files", "world"] and seen["filtered"] == ["world/0/99999.bin"]
    assert seen["sent"] == ["The update, until playable", "3.0 MB", "6.0 TB", "60.00"]
