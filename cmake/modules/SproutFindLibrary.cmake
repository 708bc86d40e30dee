include_guard(GLOBAL)
include(FindPackageHandleStandardArgs)

# sprout_find_library(TARGET HEADER file NAMES library... [SUFFIX include-subfolder] [DEFINES define...])
# The body of a Find module, for a library whose Debian package has no usable CMake config.
function(sprout_find_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;SUFFIX" "NAMES;DEFINES")
  set(package ${CMAKE_FIND_PACKAGE_NAME})
  find_path(${package}_INCLUDE_DIR ${arg_HEADER} PATH_SUFFIXES ${arg_SUFFIX})
  find_library(${package}_LIBRARY NAMES ${arg_NAMES} NAMES_PER_DIR)
  mark_as_advanced(${package}_INCLUDE_DIR ${package}_LIBRARY)
  find_package_handle_standard_args(${package} REQUIRED_VARS ${package}_LIBRARY ${package}_INCLUDE_DIR)
  set(${package}_FOUND ${${package}_FOUND} PARENT_SCOPE)
  if(${package}_FOUND AND NOT TARGET ${target})
    add_library(${target} UNKNOWN IMPORTED)
    set_target_properties(${target} PROPERTIES
      IMPORTED_LOCATION "${${package}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${${package}_INCLUDE_DIR}"
      INTERFACE_COMPILE_DEFINITIONS "${arg_DEFINES}")
  endif()
endfunction()
