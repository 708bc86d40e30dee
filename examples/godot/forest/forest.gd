extends Label


func _ready():
	print("In the forest, with terrain ", File.new().get_sha256("res://forest/terrain.bin"))
	if OS.get_name() == "Server":
		get_tree().quit()
