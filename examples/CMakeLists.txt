add_executable(sample-login login/main.c)

if(SPROUT_PROGRAMS)
  add_subdirectory(reference_game)
endif()

add_executable(fetch-path godot/fetch_path.c)
target_link_libraries(fetch-path PRIVATE Sprout::sprout)
