"""Writes and reads small glTF scenes, with no help from the code under test."""

import base64
import json
import math
import struct

WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
CODES = {5121: "B", 5123: "H", 5125: "I", 5126: "f"}


class Scene:
    def __init__(self, file=None):
        self.json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        self.buffer = b""
        if file and file.startswith(b"glTF"):
            size = int.from_bytes(file[12:16], "little")
            self.json, self.buffer = json.loads(file[20 : 20 + size]), file[28 + size :]
        elif file:
            self.json = json.loads(file)
            self.buffer = base64.b64decode(self.json["buffers"][0]["uri"].split(",")[1])

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data):
        self.buffer += bytes(-len(self.buffer) % 4) + data
        return self.add("bufferViews", buffer=0, byteOffset=len(self.buffer) - len(data), byteLength=len(data))

    def accessor(self, rows, component=5126):
        data = b"".join(struct.pack(f"<{len(row)}{CODES[component]}", *row) for row in rows)
        kind = next(name for name, width in WIDTHS.items() if width == len(rows[0]))
        bounds = {"min": list(map(min, zip(*rows))), "max": list(map(max, zip(*rows)))}
        view = self.view(data)
        return self.add("accessors", bufferView=view, componentType=component, count=len(rows), type=kind, **bounds)

    def rows(self, index):
        accessor = self.json["accessors"][index]
        start = self.json["bufferViews"][accessor["bufferView"]]["byteOffset"]
        row = struct.Struct(f"<{WIDTHS[accessor['type']]}{CODES[accessor['componentType']]}")
        return list(row.iter_unpack(self.buffer[start : start + row.size * accessor["count"]]))

    def ground(self, side, steps=1, **more):
        """A mesh of rolling ground, centred on the origin."""
        grid = [(x / steps, z / steps) for z in range(steps + 1) for x in range(steps + 1)]
        points = [((u - 0.5) * side, math.sin(9 * u) * math.cos(7 * v), (v - 0.5) * side) for u, v in grid]
        corners = [z * (steps + 1) + x for z in range(steps) for x in range(steps)]
        indices = [(at + step,) for at in corners for step in (0, steps + 1, 1, 1, steps + 1, steps + 2)]
        attributes = {"POSITION": self.accessor(points), "TEXCOORD_0": self.accessor(grid)}
        return self.add("meshes", primitives=[{"attributes": attributes, "indices": self.accessor(indices, 5123), **more}])

    def material(self, **image):
        texture = self.add("textures", source=self.add("images", **image))
        return self.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})

    def node(self, name, parent=None, **more):
        index = self.add("nodes", name=name, **more)
        above = self.json["scenes"][0]["nodes"] if parent is None else self.json["nodes"][parent].setdefault("children", [])
        above.append(index)
        return index

    def tree(self, nodes=None):
        """The names of the nodes, each with those below it."""
        chosen = self.json["scenes"][0].get("nodes", []) if nodes is None else nodes
        return {node["name"]: self.tree(node.get("children", [])) for node in (self.json["nodes"][i] for i in chosen)}

    def gltf(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.buffer).decode()
        return json.dumps({**self.json, "buffers": [{"byteLength": len(self.buffer), "uri": uri}]}).encode()

    def glb(self):
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.buffer)}]}).encode()
        chunks = (b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.buffer + bytes(-len(self.buffer) % 4))
        body = b"".join(struct.pack("<I", len(data)) + name + data for name, data in chunks)
        return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body
