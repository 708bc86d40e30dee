include(${CMAKE_CURRENT_LIST_DIR}/SproutFindLibrary.cmake)
sprout_find_library(meshoptimizer::meshoptimizer HEADER meshoptimizer.h NAMES meshoptimizer)
