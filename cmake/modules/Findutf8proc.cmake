include(${CMAKE_CURRENT_LIST_DIR}/SproutFindLibrary.cmake)
# The define only drops dllimport, so it suits a DLL too.
sprout_find_library(utf8proc::utf8proc HEADER utf8proc.h NAMES utf8proc utf8proc_static
  DEFINES $<$<PLATFORM_ID:Windows>:UTF8PROC_STATIC>)
