find_package(httplib CONFIG QUIET)
if(NOT httplib_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/SproutFindLibrary.cmake)
  # Debian compiles the library with these, and they change the layout of its classes.
  sprout_find_library(httplib::httplib HEADER httplib.h NAMES cpp-httplib
    DEFINES CPPHTTPLIB_OPENSSL_SUPPORT CPPHTTPLIB_ZLIB_SUPPORT CPPHTTPLIB_BROTLI_SUPPORT)
endif()
