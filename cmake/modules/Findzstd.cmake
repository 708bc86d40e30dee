include(${CMAKE_CURRENT_LIST_DIR}/SproutFindLibrary.cmake)
sprout_find_library(zstd::zstd HEADER zstd.h NAMES zstd zstd_static)
