pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_library(test_support STATIC support/support.c support/match_support.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support PUBLIC -Wno-pedantic -Wno-conversion) # for Check's macros
target_link_libraries(test_support PUBLIC mpdata_static PkgConfig::CHECK)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  string(REGEX REPLACE ".*/test_(.*)\\.c$" "\\1" name ${source})
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

# It makes raw profiles of itself.
target_compile_options(test_sizes PRIVATE -g)
target_link_options(test_sizes PRIVATE LINKER:--build-id=0x00112233445566778899aabbccddeeff00112233)

foreach(example build lookup top)
  add_executable(example_${example} ${PROJECT_SOURCE_DIR}/examples/${example}.c)
  target_link_libraries(example_${example} PRIVATE mpdata::mpdata)
endforeach()

add_subdirectory(fuzz)
add_subdirectory(faults)
