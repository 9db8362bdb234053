# A project of its own that uses libmpdata: installed, or fetched if MPDATA_URL is given.
cmake_minimum_required(VERSION 3.19)
project(consumer LANGUAGES C)

if(MPDATA_URL)
  include(FetchContent)
  FetchContent_Declare(mpdata GIT_REPOSITORY ${MPDATA_URL} GIT_TAG ${MPDATA_TAG})
  FetchContent_MakeAvailable(mpdata)
else()
  find_package(mpdata 1.0 REQUIRED)
endif()

add_executable(lookup_shared lookup.c)
target_link_libraries(lookup_shared PRIVATE mpdata::mpdata)
add_executable(lookup_static lookup.c)
target_link_libraries(lookup_static PRIVATE mpdata::mpdata_static)
