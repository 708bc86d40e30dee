include(${CMAKE_CURRENT_LIST_DIR}/SproutFindLibrary.cmake)
sprout_find_library(SampleRate::samplerate HEADER samplerate.h NAMES samplerate)
