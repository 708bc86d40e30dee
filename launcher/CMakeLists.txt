sprout_library(sprout_launcher FOLDERS . actions commands game login play setup support top
  USES sprout_cli sprout_config sprout_crypto sprout_desktop sprout_log sprout_mount sprout_vfs)
sprout_program(sprout_command sprout_launcher)
set_target_properties(sprout_command PROPERTIES OUTPUT_NAME sprout)
add_dependencies(sprout_command sproutd)
add_subdirectory(window)
add_subdirectory(starter)
