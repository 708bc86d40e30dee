find_package(JPEG REQUIRED)
find_package(SDL2 REQUIRED)
find_path(STB_FOLDER stb/stb_easy_font.h REQUIRED)

add_library(meadow_jpeg OBJECT jpeg.cpp)
target_link_libraries(meadow_jpeg PUBLIC JPEG::JPEG)

add_executable(meadow main.cpp overlay.cpp player.cpp score.cpp screen.cpp streaming.cpp)
target_include_directories(meadow SYSTEM PRIVATE ${STB_FOLDER})
target_compile_definitions(meadow PRIVATE SDL_MAIN_HANDLED)
target_link_libraries(meadow PRIVATE meadow_jpeg Sprout::world SDL2::SDL2 CLI11::CLI11 fmt::fmt)

add_executable(make-meadow maker/landscape.cpp maker/main.cpp maker/models.cpp)
target_link_libraries(make-meadow PRIVATE meadow_jpeg Sprout::world fmt::fmt Threads::Threads)
