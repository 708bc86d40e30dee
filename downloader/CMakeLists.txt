sprout_library(sprout_plan FOLDERS plan schedule USES sprout_core)
sprout_library(sprout_downloader FOLDERS . apply fetch health jobs peers serve sources store upkeep
  USES sprout_plan sprout_ipc sprout_codec sprout_crypto sprout_log sprout_net sprout_torrent SQLite::SQLite3)
sprout_program(sproutd sprout_downloader)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS SPROUT_VERSION="${PROJECT_VERSION}")
