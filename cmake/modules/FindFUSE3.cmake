include(${CMAKE_CURRENT_LIST_DIR}/SproutFindLibrary.cmake)
# FUSE 2 has no fuse_log.h, so its headers are never picked by mistake.
sprout_find_library(FUSE3::FUSE3 HEADER fuse_log.h SUFFIX fuse3 NAMES fuse3)
