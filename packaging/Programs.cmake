# The programs, with their notices and manual.

# Side by side, which is how they find each other.
install(TARGETS sprout_command sproutd sprout-window sprout-ops)

# Where server_tools/installer/player_programs.cpp looks. The other platform's come along once they are built.
cmake_path(SET for_players NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/sprout)
if(WIN32)
  set(other ${PROJECT_BINARY_DIR}/../bin/programs-linux)
else()
  set(other ${PROJECT_BINARY_DIR}/windows/bin/programs-windows)
endif()
install(DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/programs-${sprout_platform} ${other}
  DESTINATION ${for_players} USE_SOURCE_PERMISSIONS OPTIONAL PATTERN .gathered EXCLUDE)

sprout_notices(notices all)
add_custom_target(sprout_notices ALL DEPENDS ${notices})
install(FILES ${notices} ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${docs})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${docs})

# Making these runs the programs.
if(NOT WIN32 AND NOT CMAKE_CROSSCOMPILING)
  set(share ${CMAKE_CURRENT_BINARY_DIR}/share)
  file(GLOB scripts CONFIGURE_DEPENDS manual/*.py)
  add_custom_command(OUTPUT ${share}/man/man1/sprout-ops.1
    COMMAND ${SPROUT_PYTHON} -B -m manual ${share} $<TARGET_FILE:sprout_command> $<TARGET_FILE:sprout-ops>
    DEPENDS sprout_command sprout-ops ${scripts}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Writing the man pages and shell completion"
    VERBATIM)
  add_custom_target(sprout_manual ALL DEPENDS ${share}/man/man1/sprout-ops.1)
  install(DIRECTORY ${share}/man/ TYPE MAN)
  install(DIRECTORY ${share}/bash-completion ${share}/zsh TYPE DATA)
endif()
