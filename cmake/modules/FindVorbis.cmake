include(${CMAKE_CURRENT_LIST_DIR}/SproutFindLibrary.cmake)
sprout_find_library(Vorbis::all HEADER vorbis/vorbisfile.h NAMES vorbisfile)
# In the order that a static link needs.
foreach(library vorbisenc vorbis ogg)
  find_library(Vorbis_${library}_LIBRARY ${library} REQUIRED)
  set_property(TARGET Vorbis::all APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${Vorbis_${library}_LIBRARY})
endforeach()
