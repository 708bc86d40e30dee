sprout_library(sprout_ipc FOLDERS . USES sprout_core)
