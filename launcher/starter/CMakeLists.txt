sprout_sources(sources .)
sprout_program(sprout-starter sprout_desktop)
target_sources(sprout-starter PRIVATE ${sources} ../setup/scratch.cpp ../setup/trial.cpp)
if(WIN32)
  # Opening it shows no console.
  set_target_properties(sprout-starter PROPERTIES WIN32_EXECUTABLE ON)
  target_link_options(sprout-starter PRIVATE $<$<BOOL:${MSVC}>:/ENTRY:mainCRTStartup>)
else()
  # It runs before anything is unpacked, so it holds the libraries that a system may lack. Debian has no static fmt:
  # see own_fmt_posix.cpp.
  find_library(xxHash_ARCHIVE libxxhash.a REQUIRED)
  find_library(utf8proc_ARCHIVE libutf8proc.a REQUIRED)
  target_link_options(sprout-starter PRIVATE
    "LINKER:--whole-archive,${xxHash_ARCHIVE},${utf8proc_ARCHIVE},--no-whole-archive,--exclude-libs=ALL")
endif()

# bin/programs-PLATFORM: what `sprout-ops installer` and `sprout-ops programs` give to players.
set(programs sprout-starter sprout_command sproutd sprout-window)
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
string(TOLOWER ${CMAKE_SYSTEM_NAME} platform)
include(${PROJECT_SOURCE_DIR}/cmake/Cache.cmake)
# Where scripts/lean_curl.sh puts its libcurl. Without it the system's is carried, with all that it needs.
file(GLOB carried CONFIGURE_DEPENDS "${sprout_cache}/carried/lib*.so.*")
set(folder ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/programs-${platform})
set(script ${PROJECT_SOURCE_DIR}/cmake/GatherPrograms.cmake)
add_custom_command(OUTPUT ${folder}/.gathered
  COMMAND ${CMAKE_COMMAND} -DOUT=${folder} "-DPROGRAMS=${files}" -DPLATFORM=${platform} -DSTRIP=${CMAKE_STRIP}
    -DREADELF=${CMAKE_READELF} "-DLIBRARY_FOLDERS=${sprout_cache}/carried;${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}" -P ${script}
  DEPENDS ${programs} ${script} ${carried}
  COMMENT "Gathering the programs for players"
  VERBATIM)
add_custom_target(player_programs ALL DEPENDS ${folder}/.gathered)
