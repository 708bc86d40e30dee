# A studio's own project, which Sprout's build does not include. `cmake --install` makes the build to publish.
cmake_minimum_required(VERSION 3.25)
project(Outside LANGUAGES C)

if(SPROUT_URL)
  include(FetchContent)
  FetchContent_Declare(Sprout GIT_REPOSITORY ${SPROUT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Sprout)
else()
  find_package(Sprout 0.1 REQUIRED COMPONENTS ${ADAPTERS})
endif()

add_executable(game game.c)
target_link_libraries(game PRIVATE Sprout::world)
foreach(adapter IN LISTS ADAPTERS)
  target_link_libraries(game PRIVATE Sprout::${adapter})
  target_compile_definitions(game PRIVATE WITH_${adapter})
endforeach()

set_target_properties(game PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS game DESTINATION .)
install(FILES $<TARGET_FILE:Sprout::sprout> $<TARGET_FILE:Sprout::world> DESTINATION .)
