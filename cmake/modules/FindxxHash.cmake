include(${CMAKE_CURRENT_LIST_DIR}/SproutFindLibrary.cmake)
sprout_find_library(xxHash::xxhash HEADER xxhash.h NAMES xxhash)
