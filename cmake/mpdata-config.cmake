# Defines mpdata::mpdata, the shared library, and mpdata::mpdata_static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/mpdata-targets.cmake)
