# cmake -S examples/embed -B build/embed -DCMAKE_PREFIX_PATH=<where hanbetsu is installed>
cmake_minimum_required(VERSION 3.21)
project(embed LANGUAGES C CXX)

find_package(hanbetsu 0.1 REQUIRED)

add_executable(score score.c)
target_link_libraries(score PRIVATE hanbetsu::hanbetsu)

add_executable(fit fit.cpp)
target_link_libraries(fit PRIVATE hanbetsu::hanbetsu)
