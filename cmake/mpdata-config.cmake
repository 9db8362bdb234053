# Defines mpdata::mpdata, the shared library, and mpdata::mpdata_static. With the command,
# it also defines mpdata::tool and the functions of mpdata-hints.cmake.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/mpdata-targets.cmake)
if(TARGET mpdata::tool)
  include(${CMAKE_CURRENT_LIST_DIR}/mpdata-hints.cmake)
endif()
