# The plug-in takes LLVM's code from the program that loads it, so it fits only this release.
if(NOT MPDATA_PLUGIN OR llvm_lack)
  mpdata_part_left_out(MPDATA_PLUGIN "${llvm_lack}")
  return()
endif()
if(NOT CMAKE_CXX_COMPILER_LOADED)
  mpdata_part_left_out(MPDATA_PLUGIN "no C++ compiler was found")
  return()
endif()

# LLVM's C++ interface changes with every release. A trial takes as long as the build, so the
# releases that it is known to fit get none.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT llvm_release MATCHES "^(19|22)$" AND NOT DEFINED MPDATA_PLUGIN_FITS)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(MPDATA_PLUGIN_FITS ${CMAKE_CURRENT_BINARY_DIR}/check SOURCES ${sources} CXX_STANDARD 17
              COMPILE_DEFINITIONS -fno-rtti -I${PROJECT_SOURCE_DIR} -I${llvm_include_dir})
endif()
if(DEFINED MPDATA_PLUGIN_FITS AND NOT MPDATA_PLUGIN_FITS)
  mpdata_part_left_out(MPDATA_PLUGIN "it does not build against LLVM ${llvm_release}")
  return()
endif()

mpdata_part_built(MPDATA_PLUGIN "LLVM ${llvm_release}")
add_library(mpdata-plugin MODULE ${sources})
target_include_directories(mpdata-plugin PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(mpdata-plugin SYSTEM PRIVATE ${llvm_include_dir})
target_compile_options(mpdata-plugin PRIVATE -fno-rtti -fno-exceptions -fno-sanitize=all -g0)
target_link_options(mpdata-plugin PRIVATE -fno-sanitize=all)
set_target_properties(mpdata-plugin PROPERTIES CXX_STANDARD 17 PREFIX ""
                      OUTPUT_NAME plugin-llvm-${llvm_release}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
