cmake_minimum_required(VERSION 3.18)

file(STRINGS include/mpdata/base.h version_lines REGEX "^#define MPD_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts "." version)
project(mpdata VERSION ${version} LANGUAGES C
        DESCRIPTION "Read, merge, view and match LLVM MemProf heap profiles")

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(is_top_level ON)
else()
  set(is_top_level OFF)
endif()
option(MPDATA_TOOLS "Build the mpdata command" ${is_top_level})
option(MPDATA_INSTALL "Add the install rules" ${is_top_level})
option(MPDATA_TESTS "Build the tests, which need Check" OFF)
option(MPDATA_WERROR "Treat warnings as errors" OFF)
set(MPDATA_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Settings.cmake)
include(cmake/Library.cmake)

add_subdirectory(format)
add_subdirectory(reader)
add_subdirectory(summary)
add_subdirectory(writer)

if(MPDATA_TOOLS)
  add_subdirectory(tools)
endif()
if(MPDATA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
