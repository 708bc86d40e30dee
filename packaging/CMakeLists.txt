# What `cmake --install` and CPack lay out. No installed file names the prefix, so an install can be moved.
include(GNUInstallDirs)
set(docs ${CMAKE_INSTALL_DATAROOTDIR}/doc/sprout)

include(Sdk.cmake)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${docs} RENAME $<IF:$<BOOL:${WIN32}>,LICENSE.txt,copyright>)
if(SPROUT_PROGRAMS)
  include(Programs.cmake)
  include(Packages.cmake)
endif()
