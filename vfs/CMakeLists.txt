sprout_library(sprout_vfs FOLDERS . USES sprout_core)

if(SPROUT_PROGRAMS)
  sprout_library(sprout_mount FOLDERS mount USES sprout_vfs)
  if(NOT WIN32)
    find_package(FUSE3 REQUIRED)
    target_link_libraries(sprout_mount PRIVATE FUSE3::FUSE3)
  endif()
endif()
