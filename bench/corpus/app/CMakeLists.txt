# For the hints jobs of bench/run, which build every program through CMake.
cmake_minimum_required(VERSION 3.19)
project(app CXX)
file(GLOB sources *.cpp)
add_executable(app ${sources})
