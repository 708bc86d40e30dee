# godot -s pack.gd FOLDER RES_FOLDER OUT.pck: packs a folder's files, as the editor's "Export PCK" would.
extends SceneTree


func _init():
	var arguments = Array(OS.get_cmdline_args())
	var out = arguments.pop_back()
	var res_folder = arguments.pop_back()
	var folder = arguments.pop_back()
	var packer = PCKPacker.new()
	var listing = Directory.new()
	var failed = packer.pck_start(out, 0) or listing.open(folder) or listing.list_dir_begin(true)
	var name = listing.get_next()
	while name and not failed:
		failed = packer.add_file(res_folder + name, folder.plus_file(name))
		name = listing.get_next()
	quit(1 if failed or packer.flush(false) else 0)
