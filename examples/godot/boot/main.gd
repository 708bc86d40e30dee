# Keeps drawing while the forest streams in, and then enters it.
extends Label

var frames = 0


func _ready():
	var pack = preload("res://sprout_pack.gd").new()
	add_child(pack)
	var error = yield(pack.fetch("packs/forest.pck"), "completed")
	if error:
		printerr("Cannot load the forest: ", error)
		get_tree().quit(1)
		return
	print("Drew %d frames while loading" % frames)
	get_tree().change_scene("res://forest/forest.tscn")


func _process(_delta):
	frames += 1
