# find_package(Sprout) gives Sprout::sprout and Sprout::world, and Sprout::sdl2 and Sprout::physfs where the library
# that each adapts is found. Name them as COMPONENTS to insist on them.
include("${CMAKE_CURRENT_LIST_DIR}/SproutTargets.cmake")

if(NOT TARGET Sprout::sdl2 AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/sdl2")
  if(NOT TARGET SDL2::SDL2)
    find_package(SDL2 QUIET)
  endif()
  if(TARGET SDL2::SDL2)
    include("${CMAKE_CURRENT_LIST_DIR}/sdl2/targets.cmake")
  endif()
endif()

if(NOT TARGET Sprout::physfs AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/physfs")
  find_package(PhysFS QUIET)
  if(PHYSFS_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/physfs/targets.cmake")
    target_include_directories(Sprout::physfs INTERFACE ${PHYSFS_INCLUDE_DIR})
    target_link_libraries(Sprout::physfs INTERFACE ${PHYSFS_LIBRARY})
  endif()
endif()

foreach(Sprout_component IN LISTS Sprout_FIND_COMPONENTS)
  if(TARGET Sprout::${Sprout_component})
    set(Sprout_${Sprout_component}_FOUND TRUE)
  elseif(Sprout_FIND_REQUIRED_${Sprout_component})
    set(Sprout_FOUND FALSE)
    set(Sprout_NOT_FOUND_MESSAGE "There is no Sprout::${Sprout_component}. The components are sprout, world, sdl2 and \
physfs. The last two need that library's development files, both here and where Sprout was built.")
  endif()
endforeach()
