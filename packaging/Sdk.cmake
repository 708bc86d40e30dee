# The libraries and headers, and how CMake and pkg-config find them.
include(CMakePackageConfigHelpers)
set(config ${CMAKE_INSTALL_LIBDIR}/cmake/Sprout)
set(pkgconfig ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# For sprout.pc.in, which finds everything from its own folder.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})

# install_library(TARGET EXPORT description pkg-config-module...)
function(install_library target export description)
  install(TARGETS ${target} EXPORT ${export} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  string(REPLACE _ - module ${target})
  list(JOIN ARGN " " requires)
  configure_file(sprout.pc.in ${module}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${module}.pc DESTINATION ${pkgconfig})
endfunction()

install_library(sprout SproutTargets "Reads a game's files while they download")
install_library(sprout-world SproutTargets "Sprout's memory cache, virtual textures and world streaming" sprout)
install(EXPORT SproutTargets NAMESPACE Sprout:: DESTINATION ${config})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/vfs/include/sprout ${PROJECT_SOURCE_DIR}/vfs/adapters/sprout TYPE INCLUDE)
if(WIN32)
  # From which MSVC makes its import libraries.
  install(FILES ${PROJECT_BINARY_DIR}/bin/sprout.def ${PROJECT_BINARY_DIR}/bin/sprout-world.def TYPE LIB)
endif()

# Each is exported alone, as a game may lack the library that it adapts. The source serves those that were not built.
foreach(adapter physfs sdl2)
  if(TARGET sprout_${adapter})
    install_library(sprout_${adapter} Sprout-${adapter} "Sprout's files through ${adapter}" sprout ${adapter})
    install(EXPORT Sprout-${adapter} NAMESPACE Sprout:: FILE targets.cmake DESTINATION ${config}/${adapter})
  endif()
  install(FILES ${PROJECT_SOURCE_DIR}/vfs/adapters/${adapter}.c DESTINATION ${CMAKE_INSTALL_DATADIR}/sprout/adapters)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/bindings/csharp DESTINATION ${CMAKE_INSTALL_DATADIR}/sprout)

write_basic_package_version_file(SproutConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES SproutConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/SproutConfigVersion.cmake DESTINATION ${config})
