"""Has strace confirm that no file call of the programs, or of SQLite, gets past the seam."""

import re
from collections import Counter

from faults.image import write_image
from faults.rig import Rig
from faults.scenarios import Scenario, require_success
from faults.seam import CENSUS, Op

# One call of the C library's may make more of these, as when it lists a folder. All only look.
AT_LEAST_ONCE = {"newfstatat", "getdents64", "fcntl"}
# The seam's own, realpath's, and those that change nothing that a crash could lose.
HARMLESS = {"statx", "readlinkat", "readlink", "close", "lseek", "fchown", "fallocate", "sync_file_range", "execve", "chdir"}
# Logs, the way to sproutd's socket, the loader's search for libraries, and the shell's reading of a script.
UNWATCHED = re.compile(r"/\.sprout/logs/|O_PATH|/lib[^/]*\.so| read\(\d+<[^>]*/programs/\w+/sprout>")


def escaped_calls(rig: Rig, scenario: Scenario) -> dict[str, int]:
    """How many more of each system call strace saw than the seam."""
    seam = rig.seam()
    write_image(seam.root, scenario.start)
    trace = seam.folder / "trace"
    # Only the traced programs get the seam, and strings in what they write are not mistaken for paths.
    preload = scenario.environments[0].get("LD_PRELOAD", seam.environment["LD_PRELOAD"])
    tracer = ["strace", "-f", "-y", "-s0", "-o", str(trace), "-E", f"LD_PRELOAD={preload}"]
    unloaded = {"LD_PRELOAD": "", "LSAN_OPTIONS": "detect_leaks=0"}
    run = seam.run([*tracer, *scenario.command(seam.root)], CENSUS, scenario.environments[0] | unloaded)
    require_success(run, "strace")
    lines = (line for line in trace.read_text().splitlines() if str(seam.root) in line and not UNWATCHED.search(line))
    made = Counter(found[1] for line in lines if (found := re.match(r"\d+ +(\w+)\(", line)))
    seen = Counter(record.data.decode() for record in run.records if record.op == Op.CALL)
    excused = HARMLESS | (AT_LEAST_ONCE & set(seen))
    assert made["fsync"] > 0, "strace saw nothing"
    return {name: count for name, count in (made - seen).items() if name not in excused}
