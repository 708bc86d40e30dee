# The game of the end-to-end tests. It needs only libsprout, so the 32-bit build has it too.
add_executable(reader EXCLUDE_FROM_ALL reader.c obey.c pump_$<IF:$<BOOL:${WIN32}>,windows,posix>.c)
target_link_libraries(reader PRIVATE Sprout::sprout)
set_target_properties(reader PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin BUILD_RPATH $ORIGIN)

# Plays the login program, the prerequisites and the game in the tests of the start-up chain.
add_executable(actor EXCLUDE_FROM_ALL actor.c)
target_link_libraries(actor PRIVATE Sprout::sprout)
set_target_properties(actor PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin BUILD_RPATH $ORIGIN)
