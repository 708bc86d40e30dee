"""How much of a large download is fetched again after a kill or a power cut, at the full speed of loopback."""

import random
import stat
from dataclasses import dataclass, replace

from faults.disk import LUCKS, Disk
from faults.games import file, noise
from faults.image import Image, read_image, write_image
from faults.rig import Rig
from faults.scenarios import OWN, require, require_same, require_success
from faults.seam import CENSUS, Harm, Op, Run, Trait

# So slow a disk makes the download run as far ahead of it as it can.
SLOW_DISK = replace(CENSUS, sync_time_us=10_000)


@dataclass(frozen=True)
class Download:
    mode: str
    size: int
    stops: int  # of each kind


def build_of(size: int) -> Image:
    """Half in one archive, and half in small files."""
    small = {f"file-{i}": file(noise(100_000, i)) for i in range(size // 200_000)}
    return small | {"archive": file(noise(size // 2, size))}


def fetched_again(rig: Rig, download: Download) -> dict[str, list[int]]:
    """In bytes that sproutd read from the network, for each stop."""
    studio = rig.studio(f"resume-{download.mode}")
    seam, root, build = studio.seam, studio.seam.root, build_of(download.size)
    studio.write_build("1", build)
    studio.after({}, studio.publishing("1", studio.repo))
    command = [word.replace("{root}", str(root)) for word in studio.installing(download.mode)]
    chance = random.Random(download.mode)

    disk = Disk(root, {})
    calm = seam.run([*command], SLOW_DISK)
    require_success(calm, "install")
    disk.add(calm.records)

    def resume(received: int) -> int:
        run = seam.run([*command])
        require_success(run, "the next run")
        if download.mode == "plain":
            require_same(read_image(root / "game", skip=OWN), build, "the install")
        return received + run.received() - calm.received()

    def after_cut(time: int) -> int:
        write_image(root, disk.after_cut(LUCKS[chance.choice(["nothing", "any half"])], chance, time))
        return resume(sum(record.number for record in calm.records[:time] if record.op == Op.RECEIVE))

    def after_kill() -> int:
        write_image(root, {})
        at = chance.randrange(1, calm.count(Trait.WRITES) * 3 // 4)
        run = seam.run([*command], replace(SLOW_DISK, at=at, traits=Trait.WRITES, harm=Harm.KILL_CALLER, lasting=True))
        require(run.signals, "nothing was killed")
        return resume(run.received())

    times = chance.sample(ends_of_syncs(calm), download.stops)
    return {"power cut": [after_cut(time) for time in times], "kill": [after_kill() for _ in times]}


def ends_of_syncs(run: Run) -> list[int]:
    """The worst moments: in mid-download, just before the sync of a file or of the whole disk ends."""
    arrivals = [time for time, record in enumerate(run.records) if record.op == Op.RECEIVE]
    return [
        time
        for time, record in enumerate(run.records)
        if arrivals[0] < time < arrivals[-1]
        and (record.op == Op.SYNC_ALL or (record.op == Op.SYNC and stat.S_ISREG(record.mode)))
    ] or arrivals
