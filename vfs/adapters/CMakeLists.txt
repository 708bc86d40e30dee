# Each adapter is a target where its library is found. libsprout itself links neither.

# sprout_adapter(NAME target...)
function(sprout_adapter name)
  add_library(sprout_${name} STATIC ${name}.c)
  sprout_optional(sprout_${name} ${name})
  target_include_directories(sprout_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/.>)
  target_link_libraries(sprout_${name} PUBLIC Sprout::sprout ${ARGN})
endfunction()

if(NOT TARGET SDL2::SDL2)
  find_package(SDL2 QUIET)
endif()
if(TARGET SDL2::SDL2)
  sprout_adapter(sdl2 SDL2::SDL2)
endif()

find_package(PhysFS QUIET)
if(PHYSFS_FOUND)
  # Once installed, SproutConfig.cmake finds it anew.
  sprout_adapter(physfs $<BUILD_INTERFACE:${PHYSFS_LIBRARY}>)
  target_include_directories(sprout_physfs SYSTEM PUBLIC $<BUILD_INTERFACE:${PHYSFS_INCLUDE_DIR}>)
endif()
