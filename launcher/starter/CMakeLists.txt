sprout_sources(sources .)
sprout_program(sprout-starter sprout_desktop)
target_sources(sprout-starter PRIVATE ${sources} ../setup/scratch.cpp ../setup/trial.cpp)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS SPROUT_VERSION="${PROJECT_VERSION}")
if(WIN32)
  # Opening it shows no console.
  set_target_properties(sprout-starter PROPERTIES WIN32_EXECUTABLE ON)
  target_link_options(sprout-starter PRIVATE $<$<BOOL:${MSVC}>:/ENTRY:mainCRTStartup>)
  # An installer holds it uncompressed.
  target_link_libraries(sprout-starter PRIVATE $<TARGET_NAME_IF_EXISTS:sprout_own_fmt>)
else()
  # It runs before anything is unpacked.
  sprout_stand_alone(sprout-starter)
endif()

# bin/programs-PLATFORM: what `sprout-ops installer` and `sprout-ops programs` give to players.
set(programs sprout-starter sprout_command sproutd sprout-window)
list(TRANSFORM programs REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
sprout_notices(notices players)
# Where scripts/lean_curl.sh puts its libcurl. Without it the system's is carried, with all that it needs.
file(GLOB carried CONFIGURE_DEPENDS "${sprout_cache}/carried/lib*.so.*")
set(folder ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/programs-${sprout_platform})
set(script ${PROJECT_SOURCE_DIR}/cmake/GatherPrograms.cmake)
add_custom_command(OUTPUT ${folder}/.gathered
  COMMAND ${CMAKE_COMMAND} -DOUT=${folder} "-DPROGRAMS=${files}" -DNOTICES=${notices}
    -DPLATFORM=${sprout_platform} -DSTRIP=${CMAKE_STRIP} -DREADELF=${CMAKE_READELF}
    "-DLIBRARY_FOLDERS=${sprout_cache}/carried;${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}" -P ${script}
  DEPENDS ${programs} ${notices} ${script} ${carried}
  COMMENT "Gathering the programs for players"
  VERBATIM)
add_custom_target(player_programs ALL DEPENDS ${folder}/.gathered)
