# YAML_CPP is the directory of yaml-cpp's source, which is compiled with the service's flags.
cmake_minimum_required(VERSION 3.19)
project(service CXX)
file(GLOB library ${YAML_CPP}/src/*.cpp)
add_executable(service service.cpp ${library})
target_include_directories(service PRIVATE ${YAML_CPP}/include)
