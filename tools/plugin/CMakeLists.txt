# The plug-in takes LLVM's code from the program that loads it, so it fits only this release.
if(NOT TARGET mpdata-ir OR NOT CMAKE_CXX_COMPILER_LOADED
   OR NOT EXISTS ${MPDATA_LLVM_INCLUDE_DIR}/llvm/Passes/PassBuilder.h)
  return()
endif()
file(STRINGS ${MPDATA_LLVM_INCLUDE_DIR}/llvm/Config/llvm-config.h release
     REGEX "^#define LLVM_VERSION_MAJOR ")
string(REGEX MATCH "[0-9]+" release "${release}")

add_library(mpdata-plugin MODULE calls.cpp plugin.cpp reports.cpp targets.cpp)
target_include_directories(mpdata-plugin PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(mpdata-plugin SYSTEM PRIVATE ${MPDATA_LLVM_INCLUDE_DIR})
target_compile_options(mpdata-plugin PRIVATE -fno-rtti -fno-exceptions -fno-sanitize=all -g0)
target_link_options(mpdata-plugin PRIVATE -fno-sanitize=all)
set_target_properties(mpdata-plugin PROPERTIES CXX_STANDARD 17 PREFIX ""
                      OUTPUT_NAME plugin-llvm-${release}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
