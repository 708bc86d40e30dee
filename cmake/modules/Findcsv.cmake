include(${CMAKE_CURRENT_LIST_DIR}/SproutFindLibrary.cmake)
sprout_find_library(csv::csv HEADER csv.h NAMES csv libcsv)
