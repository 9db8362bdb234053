# docs/workflow.md takes this project from source to a measured saving.
cmake_minimum_required(VERSION 3.19)
project(sessions CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_executable(sessions sessions.cpp)

find_package(mpdata QUIET)
if(NOT mpdata_FOUND)
  message(STATUS "mpdata is not installed, so only the plain program is built")
  return()
endif()

add_executable(sessions-profiled sessions.cpp)
mpdata_instrument(sessions-profiled RECORD)

# A larger project would rather keep a profile of real work among its sources.
add_custom_command(OUTPUT sessions.mpd DEPENDS sessions-profiled VERBATIM
  COMMAND mpdata::tool record --thresholds auto -o sessions.mpd $<TARGET_FILE:sessions-profiled>)

add_executable(sessions-hinted sessions.cpp)
mpdata_optimize(sessions-hinted PROFILE ${PROJECT_BINARY_DIR}/sessions.mpd AUDIT)
