"""What a disk may hold after a power cut, worked out from the log of the calls that were made on it.

Only a sync makes a change durable: a file's sync its bytes, size and mode, and a folder's sync its names. Of the rest,
any may be kept or lost, and a write may be torn at any sector. Two orders hold, as on every journaling file system:
changes to one name happen in order, and a rename is atomic and leaves its file somewhere.
"""

import os
import random
import shutil
import stat
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from faults.image import Image, Item, write_image
from faults.seam import UNCACHED, Op, Record

SECTOR = 512
NEVER = sys.maxsize
NAMING = (Op.CREATE, Op.RENAME, Op.REMOVE)
SYNCING = (Op.SYNC, Op.SYNC_ALL, Op.FAILED_SYNC)

Name = tuple[int, str]  # a folder's node, and a name in it


@dataclass(slots=True)
class Change:
    time: int  # the number of its record
    record: Record
    node: int
    old: Name | None = None
    new: Name | None = None
    needs: list[Name] = field(default_factory=list)  # the earlier changes to these names come first
    durable: int = NEVER  # the time of the sync that made it so
    dropped: bool = False  # by a failed sync: it is in the cache, but no later sync writes it


# Chooses, of the changes that are not durable, those that reached the disk all the same.
Luck = Callable[[list[Change], random.Random], list[Change]]

LUCKS: dict[str, Luck] = {
    "nothing": lambda changes, chance: [],
    "all but bytes": lambda changes, chance: [change for change in changes if change.record.op != Op.WRITE],
    "the last": lambda changes, chance: changes[-1:],
    "any half": lambda changes, chance: [change for change in changes if chance.random() < 0.5],
    "most": lambda changes, chance: [change for change in changes if chance.random() < 0.85],
}


def torn(record: Record, chance: random.Random) -> list[tuple[int, bytes]]:
    """A write that has lost a run of sectors."""
    first = chance.randrange(len(record.data))
    last = chance.randrange(first, len(record.data)) + SECTOR
    begin, end = (max(0, at - (record.number + at) % SECTOR) for at in (first, last))
    return [(record.number, record.data[:begin]), (record.number + end, record.data[end:])]


def add_forced(changes: list[Change], reached: set[int]) -> None:
    """Adds the times of the changes to names that must have reached the disk before those that did."""
    needed: set[Name] = set()
    emptied: set[int] = set()
    for change in reversed(changes):
        names = [name for name in (change.old, change.new) if name]
        if change.time in reached or any(name in needed or name[0] in emptied for name in names):
            reached.add(change.time)
            needed.update(change.needs)
            if change.record.op == Op.REMOVE:
                emptied.add(change.node)


class Disk:
    def __init__(self, root: Path, image: Image) -> None:
        """Writes the image out. All of it counts as durable."""
        write_image(root, image)
        self.root = root
        self._uncached = root.with_name(UNCACHED)
        shutil.rmtree(self._uncached, ignore_errors=True)
        self.time = 0
        self.changes: list[Change] = []
        self.moments: list[int] = []  # the times at which a cut may leave something new
        self._evicted: set[int] = set()
        self._items = [Item(stat.S_IFDIR | 0o755), *image.values()]  # each node as it began
        paths = {path: node for node, path in enumerate(["", *image])}
        self._first_names = {(paths[os.path.dirname(path)], os.path.basename(path)): paths[path] for path in image}
        self._names = dict(self._first_names)
        self._nodes = {os.lstat(f"{root}/{path}").st_ino: node for path, node in paths.items()}
        self._unsynced: dict[int, list[Change]] = defaultdict(list)
        self._mapped: set[int] = set()

    def add(self, records: list[Record]) -> None:
        start = self.time
        for self.time, record in enumerate(records, start + 1):
            if record.op in NAMING:
                self._add_naming(record)
            elif record.op in (Op.WRITE, Op.RESIZE, Op.MODE):
                self._note(Change(self.time, record, self._nodes[record.id]), self._nodes[record.id])
            elif record.op in SYNCING:
                self._sync(record, start + record.number)
            elif record.op == Op.MAP:
                self._mapped.add(self._nodes[record.id])
            elif record.op == Op.EVICT and self._nodes[record.id] not in self._mapped:
                self._evicted.add(self._nodes[record.id])

    def _note(self, change: Change, *synced_by: int) -> None:
        self.changes.append(change)
        self.moments.append(self.time)
        for node in synced_by:
            self._unsynced[node].append(change)

    def _way_to(self, path: str) -> list[Name]:
        way: list[Name] = []
        for name in path[len(str(self.root)) + 1 :].split("/"):
            way.append((self._names[way[-1]] if way else 0, name))
        return way

    def _add_naming(self, record: Record) -> None:
        name = self._way_to(record.path)[-1]
        if record.op == Op.CREATE:
            if name in self._names:  # two threads opened it at once
                return
            self._nodes[record.id] = len(self._items)
            self._items.append(Item(record.mode, record.data, record.modified))
            change = Change(self.time, record, self._nodes[record.id], new=name, needs=[name])
        elif record.op == Op.RENAME:
            way = self._way_to(record.data.decode())
            needs = [name, *(way if way[-1][0] != name[0] else way[-1:])]
            change = Change(self.time, record, self._names.pop(name), name, way[-1], needs)
        elif name in self._names:
            change = Change(self.time, record, self._names.pop(name), old=name, needs=[name])
        else:  # a log, which no image holds
            return
        if change.new:
            self._names[change.new] = change.node
        self._note(change, *{each[0] for each in (change.old, change.new) if each})

    def _sync(self, record: Record, began: int) -> None:
        self.moments.append(self.time)
        for node in list(self._unsynced) if record.data == b"all" else [self._nodes[record.id]]:
            for change in self._unsynced[node]:
                if change.time > began or change.durable != NEVER:
                    continue
                if record.op == Op.FAILED_SYNC:
                    change.dropped = change.record.op == Op.WRITE
                else:
                    change.durable = self.time
            self._unsynced[node] = [change for change in self._unsynced[node] if change.durable == NEVER]

    def cached(self, evicted: Callable[[int], bool] = lambda node: False, time: int = NEVER) -> Image:
        """What programs see, if the kernel has let go of these nodes' cached pages."""
        made = [change for change in self.changes if change.time <= time]
        return self._replay(made, lambda change: not (change.dropped and evicted(change.node)))

    def evict(self) -> None:
        """Does to the real files what the programs asked of the cache, and leaves the seam what they may yet ask."""
        if not any(change.dropped for change in self.changes):
            return
        before = self.cached()
        evicted = self.cached(lambda node: node in self._evicted)
        for path, item in self.cached(lambda node: node not in self._mapped).items():
            if evicted[path] != before[path]:
                (self.root / path).write_bytes(item.data)
                os.utime(self.root / path, ns=(item.modified, item.modified))
            elif item != before[path]:
                self._uncached.mkdir(exist_ok=True)
                (self._uncached / str((self.root / path).stat().st_ino)).write_bytes(item.data)

    def after_cut(self, luck: Luck, chance: random.Random, time: int = NEVER - 1) -> Image:
        made = [change for change in self.changes if change.time <= time]
        reached = {change.time for change in made if change.durable <= time}
        unsynced = [change for change in made if change.durable > time]
        reached.update(change.time for change in luck(unsynced, chance))
        add_forced(made, reached)
        writes = [change.time for change in unsynced if change.record.op == Op.WRITE]
        # A file may have grown, and have a new time, without the bytes.
        grown = {each for each in writes if luck is not LUCKS["nothing"] and chance.random() < 0.7}
        tears = {each for each in writes if chance.random() < 0.25}
        kept = [change for change in made if change.time in reached or change.time in grown]
        return self._replay(kept, lambda change: change.time in reached and not change.dropped, tears, chance)

    def _replay(
        self,
        changes: list[Change],
        written: Callable[[Change], bool],
        tears: set[int] | None = None,
        chance: random.Random | None = None,
    ) -> Image:
        names = dict(self._first_names)
        items = list(self._items)
        contents: dict[int, bytearray] = {}
        for change in changes:
            record, node = change.record, change.node
            if change.old:
                names.pop(change.old, None)
            if change.new:
                names[change.new] = node
            if record.op == Op.MODE:
                items[node] = items[node]._replace(mode=record.mode)
            if record.op not in (Op.WRITE, Op.RESIZE):
                continue
            if node not in contents:
                contents[node] = bytearray(items[node].data)
            data = contents[node]
            items[node] = items[node]._replace(modified=record.modified)
            data.extend(bytes(max(0, record.number + len(record.data) - len(data))))
            if record.op == Op.RESIZE:
                del data[record.number :]
            elif written(change):
                whole = [(record.number, record.data)]
                for offset, part in torn(record, chance) if chance and tears and change.time in tears else whole:
                    data[offset : offset + len(part)] = part
        for node, data in contents.items():
            items[node] = items[node]._replace(data=bytes(data))
        return flatten(names, items)


def flatten(names: dict[Name, int], items: list[Item]) -> Image:
    folders: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for (folder, name), node in sorted(names.items()):
        folders[folder].append((name, node))
    image: Image = {}

    def visit(folder: int, prefix: str) -> None:
        for name, node in folders[folder]:
            image[prefix + name] = items[node]
            visit(node, f"{prefix}{name}/")

    visit(0, "")
    return image
