sprout_library(sprout_vfs FOLDERS . USES sprout_core)
