pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_library(test_support STATIC support/support.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support PUBLIC -Wno-pedantic -Wno-conversion) # for Check's macros
target_link_libraries(test_support PUBLIC mpdata_static PkgConfig::CHECK)

function(add_unit_test name)
  add_executable(test_${name} unit/test_${name}.c ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

add_unit_test(builder)
add_unit_test(damage)
add_unit_test(errors)
add_unit_test(ids)
add_unit_test(merge)
add_unit_test(summary)
add_unit_test(shared_reader)
add_unit_test(options)
add_unit_test(match_inline support/match_support.c)
add_unit_test(match_module support/match_support.c)
add_unit_test(match_trie support/match_support.c)
add_unit_test(rank)

foreach(example build lookup)
  add_executable(example_${example} ${PROJECT_SOURCE_DIR}/examples/${example}.c)
  target_link_libraries(example_${example} PRIVATE mpdata::mpdata)
endforeach()

add_subdirectory(fuzz)
add_subdirectory(faults)
