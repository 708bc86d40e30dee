"""make_data.py FOLDER: writes the sample game's levels, about 35 MB, the same bytes each time."""

import colorsys
import random
import struct
import sys
import zlib
from pathlib import Path

LEVELS = 12
TEXTURES = ("ground", "rock", "sky", "water")
SIDE = 512
GRAIN = bytes(value % 16 for value in range(256))


def png(rows: list[bytes]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", SIDE, SIDE, 8, 2, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixels) + chunk(b"IEND")


def texture(dice: random.Random) -> bytes:
    """Tiles of two shades under a fine grain, which like real detail does not compress."""
    hue = dice.random()
    tile = dice.choice((32, 64, 128))
    light, dark = (bytes(int(c * 15) * 16 for c in colorsys.hsv_to_rgb(hue, 0.6, v)) * tile for v in (0.9, 0.6))
    stripes = [int.from_bytes(pair * (SIDE // tile // 2), "big") for pair in (light + dark, dark + light)]
    grains = (int.from_bytes(dice.randbytes(SIDE * 3).translate(GRAIN), "big") for _ in range(SIDE))
    return png([(stripes[y // tile % 2] | grain).to_bytes(SIDE * 3, "big") for y, grain in enumerate(grains)])


def main() -> None:
    for level in range(1, LEVELS + 1):
        dice = random.Random(level)
        folder = Path(sys.argv[1], "levels", str(level))
        (folder / "textures").mkdir(parents=True, exist_ok=True)
        (folder / "terrain.bin").write_bytes(dice.randbytes(400_000).translate(GRAIN))
        (folder / "music.bin").write_bytes(dice.randbytes(800_000))
        for name in TEXTURES:
            (folder / "textures" / f"{name}.png").write_bytes(texture(dice))


if __name__ == "__main__":
    main()
