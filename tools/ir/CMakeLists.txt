# mpdata-ir is optional and apart from mpdata, because loading libLLVM slows every start.
if(NOT MPDATA_IR_READER OR llvm_lack)
  mpdata_part_left_out(MPDATA_IR_READER "${llvm_lack}")
  return()
endif()
if(NOT EXISTS ${llvm_library_dir}/libLLVM.so)
  mpdata_part_left_out(MPDATA_IR_READER "${llvm_library_dir} has no libLLVM.so")
  return()
endif()
# Debian's is a link to a system directory. Following it spares a run path, which would hide the
# dependency from dpkg-shlibdeps.
file(REAL_PATH ${llvm_library_dir}/libLLVM.so llvm_library)

# libLLVM is not built for sanitizers, so this takes its one library source instead of linking.
set(sources calls.c frames.c main.c quote.c ${PROJECT_SOURCE_DIR}/base/text.c)
if(NOT DEFINED MPDATA_IR_READER_FITS)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[a-z]")
  try_compile(MPDATA_IR_READER_FITS ${CMAKE_CURRENT_BINARY_DIR}/check SOURCES ${sources}
              COMPILE_DEFINITIONS -D_GNU_SOURCE -Werror=implicit-function-declaration
                -I${PROJECT_SOURCE_DIR} -I${PROJECT_SOURCE_DIR}/include -I${llvm_include_dir}
              LINK_LIBRARIES ${llvm_library})
endif()
if(NOT MPDATA_IR_READER_FITS)
  mpdata_part_left_out(MPDATA_IR_READER "it does not build against LLVM ${llvm_release}")
  return()
endif()

mpdata_part_built(MPDATA_IR_READER "LLVM ${llvm_release}")
add_executable(mpdata-ir ${sources})
target_include_directories(mpdata-ir PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_include_directories(mpdata-ir SYSTEM PRIVATE ${llvm_include_dir})
target_link_libraries(mpdata-ir PRIVATE ${llvm_library})
set_target_properties(mpdata-ir PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(MPDATA_SANITIZE)
  target_compile_options(mpdata-ir PRIVATE -fno-sanitize=all)
  target_link_options(mpdata-ir PRIVATE -fno-sanitize=all)
endif()
