# Streams in a .pck and adds it to res://, without holding up a frame. Copy it into your project.
extends Node

signal fetched

var thread = Thread.new()


# Use it as: var error = yield(pack.fetch("packs/forest.pck"), "completed"). The error is "" on success.
func fetch(path):
	thread.start(self, "_run_fetch_path", path)
	yield(self, "fetched")
	var result = thread.wait_to_finish()
	if result.code != 0:
		return result.text if result.text else "cannot run fetch-path"
	return "" if ProjectSettings.load_resource_pack(result.text) else "%s is not a pack" % path


func _run_fetch_path(path):
	var output = []
	var code = OS.execute("./fetch-path", [path], true, output)
	call_deferred("emit_signal", "fetched")
	return {"code": code, "text": output[0].percent_decode() if output else ""}
