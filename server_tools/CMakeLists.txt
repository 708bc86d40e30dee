find_package(httplib REQUIRED)
sprout_library(sprout_serve FOLDERS serve USES sprout_repo httplib::httplib)
sprout_library(sprout_init FOLDERS init USES sprout_config)

sprout_library(sprout_gltf FOLDERS gltf split USES sprout_crypto)
find_package(csv REQUIRED)
sprout_library(sprout_tables FOLDERS tables USES sprout_config csv::csv)

find_package(JPEG REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(PNG REQUIRED)
find_package(SampleRate REQUIRED)
find_package(Vorbis REQUIRED)
sprout_library(sprout_stand_ins FOLDERS stand_ins
  USES sprout_config sprout_gltf JPEG::JPEG meshoptimizer::meshoptimizer PNG::PNG SampleRate::samplerate Vorbis::all)
# Errors are thrown through the image libraries, which MSVC would take to be free of exceptions.
target_compile_options(sprout_stand_ins PRIVATE $<$<CXX_COMPILER_ID:MSVC>:/EHc->)

sprout_library(sprout_repo FOLDERS repo USES sprout_crypto sprout_net)
sprout_library(sprout_repo_upkeep FOLDERS upkeep USES sprout_repo)
sprout_library(sprout_publish FOLDERS publish USES sprout_codec sprout_repo_upkeep sprout_stand_ins sprout_tables)
sprout_library(sprout_deltas FOLDERS deltas USES sprout_codec sprout_plan sprout_publish)
set_source_files_properties(deltas/patches.cpp PROPERTIES COMPILE_DEFINITIONS SPROUT_VERSION="${PROJECT_VERSION}")
sprout_library(sprout_seal FOLDERS seal USES sprout_deltas sprout_repo_upkeep)

sprout_library(sprout_simulate FOLDERS simulate report USES sprout_plan sprout_repo)
sprout_embed(sprout_simulate report_style.inc report/page/page.css)
sprout_embed(sprout_simulate report_script.inc
  report/page/parts.js report/page/treemap.js report/page/timeline.js report/page/page.js)
sprout_library(sprout_installer FOLDERS installer USES sprout_net sprout_plan sprout_publish)

sprout_library(sprout_ops_commands FOLDERS commands USES sprout_deltas sprout_init sprout_serve sprout_cli sprout_crypto)
target_link_libraries(sprout_ops_commands PUBLIC sprout_installer sprout_repo_upkeep sprout_seal sprout_simulate)
sprout_library(sprout_health FOLDERS health USES sprout_core ZLIB::ZLIB)
sprout_library(sprout_seed FOLDERS seed USES sprout_repo_upkeep sprout_torrent)
sprout_library(sprout_verify_url FOLDERS verify_url USES sprout_repo_upkeep)
target_link_libraries(sprout_ops_commands PUBLIC sprout_health sprout_seed sprout_verify_url)
sprout_program(sprout-ops sprout_ops_commands)
