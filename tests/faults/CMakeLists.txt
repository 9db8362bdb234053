# The mpdata command with an allocator that fails on demand. TSan cannot share malloc.
if(TARGET mpdata AND NOT MPDATA_SANITIZE MATCHES thread)
  find_package(ZLIB REQUIRED)
  add_executable(mpdata_failing failing_malloc.c $<TARGET_OBJECTS:mpdata>)
  add_dependencies(mpdata_failing mpdata)
  target_link_libraries(mpdata_failing PRIVATE $<TARGET_PROPERTY:mpdata,LINK_LIBRARIES>
                                               ${CMAKE_DL_LIBS})
  if(MPDATA_SANITIZE MATCHES address)
    target_compile_definitions(mpdata_failing PRIVATE UNDER_ASAN)
    set_source_files_properties(failing_malloc.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
  endif()
endif()
