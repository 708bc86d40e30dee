# Sets sprout_cache, by the same rule as CACHE in scripts/common.sh.
if(NOT "$ENV{SPROUT_CACHE}" STREQUAL "")
  set(sprout_cache "$ENV{SPROUT_CACHE}")
elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(sprout_cache "$ENV{XDG_CACHE_HOME}/sprout")
else()
  set(sprout_cache "$ENV{HOME}/.cache/sprout")
endif()
