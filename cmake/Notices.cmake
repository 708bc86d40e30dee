# Sprout's licence and those of the libraries in it, which travel with every copy of its programs.
find_program(SPROUT_PYTHON NAMES python3 python REQUIRED)
set(SPROUT_NOTICES "" CACHE FILEPATH "The notices to ship, where the libraries are not Debian's")

# sprout_notices(OUT players|all): sets OUT to a NOTICES.txt, for a target of this folder to depend on.
function(sprout_notices out audience)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/NOTICES.txt)
  set(${out} ${file} PARENT_SCOPE)
  if(SPROUT_NOTICES)
    configure_file(${SPROUT_NOTICES} ${file} COPYONLY)
    return()
  endif()
  set(folder ${PROJECT_SOURCE_DIR}/packaging)
  add_custom_command(OUTPUT ${file}
    COMMAND ${SPROUT_PYTHON} -B ${folder}/notices.py ${sprout_platform} ${sprout_cache} --${audience} ${file}
    DEPENDS ${folder}/notices.py ${folder}/libraries.py ${PROJECT_SOURCE_DIR}/LICENSE
    COMMENT "Gathering the libraries' notices"
    VERBATIM)
endfunction()
