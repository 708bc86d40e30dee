# How every Sprout target is compiled.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# A game that builds only the SDK may say where its own DLLs go.
foreach(kind RUNTIME LIBRARY)
  if(SPROUT_PROGRAMS OR NOT CMAKE_${kind}_OUTPUT_DIRECTORY)
    set(CMAKE_${kind}_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  endif()
endforeach()
string(TOLOWER ${CMAKE_SYSTEM_NAME} sprout_platform)

if(WIN32)
  # Windows 10, version 1607.
  add_compile_definitions(_WIN32_WINNT=0x0A00 NTDDI_VERSION=0x0A000002 NOMINMAX WIN32_LEAN_AND_MEAN)
endif()
if(MINGW)
  # GCC 12's own semaphore loses wake-ups where there is no futex, and then ~stop_callback never returns.
  add_compile_definitions(_GLIBCXX_USE_POSIX_SEMAPHORE=1)
endif()

if(MSVC)
  add_compile_options(/W4 /utf-8)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
  add_link_options(LINKER:--gc-sections LINKER:--as-needed)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 raises these falsely inside std::string and std::optional.
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict> -Wno-maybe-uninitialized)
  endif()
endif()

# The .cpp files in the given folders, less main.cpp and the other platform's half of each pair.
function(sprout_sources out)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "(/main|_posix(_test)?)\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "(/main|_windows(_test)?)\\.cpp$")
  endif()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()

# sprout_library(NAME FOLDERS folder... USES target...)
function(sprout_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;USES" ${ARGN})
  sprout_sources(sources ${arg_FOLDERS})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# sprout_look_beside(TARGET): it looks for libraries in its own folder, built or installed. If the two differed, CMake
# would pad the built file's search path with empty entries, each of which means the current folder.
function(sprout_look_beside target)
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endfunction()

# sprout_stand_alone(TARGET): it holds the libraries of core/ that a player's Linux may lack, where the system has them
# as archives. Debian has no static fmt, so core/own_fmt stands in for it.
function(sprout_stand_alone target)
  foreach(library utf8proc xxhash)
    find_library(SPROUT_${library}_ARCHIVE lib${library}.a)
    mark_as_advanced(SPROUT_${library}_ARCHIVE)
    if(SPROUT_${library}_ARCHIVE)
      target_link_options(${target} PRIVATE
        "LINKER:--whole-archive,${SPROUT_${library}_ARCHIVE},--no-whole-archive,--exclude-libs=ALL")
    endif()
  endforeach()
  if(TARGET sprout_own_fmt)
    target_link_libraries(${target} PRIVATE sprout_own_fmt)
  endif()
endfunction()

# sprout_program(NAME target...): the folder's main.cpp.
function(sprout_program name)
  add_executable(${name} main.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  if(WIN32)
    target_sources(${name} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/program.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
  else()
    # An installer puts the libraries that a system may lack beside the programs.
    sprout_look_beside(${name})
  endif()
endfunction()

# sprout_embed(TARGET NAME file...): lets the target include NAME, the files' bytes as a list of characters.
function(sprout_embed target name)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  foreach(path IN LISTS ARGN)
    file(READ ${path} bytes HEX)
    string(APPEND all ${bytes})
  endforeach()
  string(REGEX REPLACE "(..)" "'\\\\x\\1',\n" all "${all}")
  file(CONFIGURE OUTPUT embedded/${name} CONTENT "${all}")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
