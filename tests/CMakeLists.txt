find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

sprout_library(sprout_test_support FOLDERS support USES sprout_crypto GTest::gmock rapidcheck)

# sprout_tests(FOLDER target...): one test program from the *_test.cpp files in and below tests/FOLDER.
function(sprout_tests folder)
  sprout_sources(sources ${folder} ${folder}/*)
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE sprout_test_support GTest::gtest_main ${ARGN})
  # Tests are long on templates and short on loops, so optimising them only costs compile time.
  target_compile_options(${folder}_tests PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
  set_target_properties(${folder}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${folder} COMMAND ${folder}_tests --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 300)
endfunction()

# sprout_test_program(NAME SOURCE target...): a program that tests or benchmarks run.
function(sprout_test_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
endfunction()

sprout_tests(core sprout_config)
sprout_test_program(os_child core/os_child/main.cpp sprout_core)
add_dependencies(core_tests os_child)
sprout_tests(codec sprout_codec StaticLZ4::lz4)
sprout_tests(vfs sprout_mount)
sprout_tests(server_tools sprout_ops_commands)
sprout_tests(ipc sprout_ipc)
sprout_tests(world Sprout::world)
if(WIN32)
  # Beside the DLLs, where Windows looks.
  set_target_properties(world_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()
sprout_tests(downloader sprout_downloader)
sprout_tests(launcher sprout_window_state)

sprout_test_program(round_trip_bench bench/round_trip.cpp sprout_ipc)

if(NOT WIN32)
  sprout_tests(sdk Sprout::physfs Sprout::sdl2 Sprout::world)
  target_compile_definitions(sdk_tests PRIVATE SPROUT_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
  add_dependencies(sdk_tests sprout_command sprout-ops)

  sprout_test_program(delay_line bench/delay_line.cpp Threads::Threads)
  sprout_test_program(disk_limit bench/disk_limit.cpp sprout_core)
  sprout_test_program(first_read bench/first_read.cpp Sprout::sprout)
  sprout_test_program(measure bench/measure.cpp)
  sprout_test_program(stress stress/main.cpp Sprout::sprout Threads::Threads)
  sprout_test_program(warm_reads bench/warm_reads.cpp Sprout::physfs Sprout::sdl2 sprout_core)
endif()

add_subdirectory(docs)
