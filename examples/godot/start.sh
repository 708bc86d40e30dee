#!/bin/sh
# Stands in for the program that Godot exports.
exec "${GODOT:-godot3-server}" --main-pack boot.pck
