sprout_library(sprout_vfs FOLDERS . USES sprout_ipc)

# sprout_optional(TARGET NAME): Sprout::NAME, here and once installed. A game builds it only if it links it.
function(sprout_optional target name)
  add_library(Sprout::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} EXCLUDE_FROM_ALL $<NOT:$<BOOL:${SPROUT_INSTALL}>>)
endfunction()

# sprout_c_library(NAME FOLDERS folder... HEADERS name...): a shared library that exports only its headers' functions.
function(sprout_c_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;HEADERS" ${ARGN})
  sprout_sources(sources ${arg_FOLDERS})
  add_library(${name} SHARED ${sources})
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  if(NOT WIN32)
    set_target_properties(${name} PROPERTIES SOVERSION 0)
    target_link_options(${name} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map LINKER:--no-undefined)
    sprout_look_beside(${name})
    sprout_stand_alone(${name})
    return()
  endif()
  # NAME.def lists what the headers mark SPROUT_API.
  foreach(header IN LISTS arg_HEADERS)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/sprout/${header})
    file(READ include/sprout/${header} text)
    string(APPEND declarations "${text}")
  endforeach()
  string(REGEX MATCHALL "\nSPROUT_API [^(]+" exports "${declarations}")
  list(TRANSFORM exports REPLACE "^.*[ *]" "  ")
  list(JOIN exports "\n" exports)
  set(def ${PROJECT_BINARY_DIR}/bin/${name}.def)
  file(CONFIGURE OUTPUT ${def} CONTENT "LIBRARY ${name}.dll\nEXPORTS\n${exports}\n")
  target_sources(${name} PRIVATE ${def})
  set_target_properties(${name} PROPERTIES PREFIX "" ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()

# libsprout: what a game links.
sprout_c_library(sprout FOLDERS api loader HEADERS sprout.h loader.h)
add_library(Sprout::sprout ALIAS sprout)
target_link_libraries(sprout PRIVATE sprout_vfs)

# The optional cache, virtual textures and world streaming, on libsprout's public API.
sprout_c_library(sprout-world FOLDERS world HEADERS cache.h texture.h world.h)
sprout_optional(sprout-world world)
target_link_libraries(sprout-world PUBLIC sprout PRIVATE sprout_core)

add_subdirectory(adapters)

if(SPROUT_PROGRAMS)
  sprout_library(sprout_mount FOLDERS mount USES sprout_vfs)
  if(NOT WIN32)
    find_package(FUSE3 REQUIRED)
    target_link_libraries(sprout_mount PRIVATE FUSE3::FUSE3)
  endif()
endif()
