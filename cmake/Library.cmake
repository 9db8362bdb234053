# libmpdata, static and shared. Each folder adds its sources to mpdata_objects.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
set(MPDATA_PACKAGES libzstd yaml-0.1 libmd zlib)
pkg_check_modules(MPDATA_DEPS REQUIRED IMPORTED_TARGET GLOBAL ${MPDATA_PACKAGES})
pkg_check_modules(MPDATA_XXHASH REQUIRED libxxhash)

add_library(mpdata_objects OBJECT)
set_target_properties(mpdata_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(mpdata_objects PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include
                                                  ${MPDATA_XXHASH_INCLUDE_DIRS})
target_compile_definitions(mpdata_objects PRIVATE XXH_INLINE_ALL
                                                  MPD_MULTIARCH="${CMAKE_LIBRARY_ARCHITECTURE}")
target_compile_options(mpdata_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(mpdata_objects PRIVATE PkgConfig::MPDATA_DEPS)

add_library(mpdata_static STATIC $<TARGET_OBJECTS:mpdata_objects>)
add_library(mpdata_shared SHARED $<TARGET_OBJECTS:mpdata_objects>)
foreach(library mpdata_static mpdata_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME mpdata LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE Threads::Threads)
endforeach()
target_link_libraries(mpdata_shared PRIVATE $<BUILD_INTERFACE:PkgConfig::MPDATA_DEPS>)
if(MPDATA_STATIC) # the imported target names shared libraries by their paths
  foreach(flag ${MPDATA_DEPS_STATIC_LDFLAGS})
    target_link_libraries(mpdata_static PRIVATE $<BUILD_INTERFACE:${flag}>)
  endforeach()
else()
  target_link_libraries(mpdata_static PRIVATE $<BUILD_INTERFACE:PkgConfig::MPDATA_DEPS>)
endif()

# Plain flags, so that finding the installed package takes neither pkg-config nor our dependencies.
foreach(flag ${MPDATA_DEPS_LDFLAGS})
  target_link_libraries(mpdata_static INTERFACE $<INSTALL_INTERFACE:${flag}>)
endforeach()

set(version_script ${CMAKE_CURRENT_LIST_DIR}/libmpdata.map)
target_link_options(mpdata_shared PRIVATE LINKER:--version-script=${version_script})
if(NOT MPDATA_SANITIZE) # a sanitizer's runtime comes from the program
  target_link_options(mpdata_shared PRIVATE LINKER:-z,defs)
endif()
set_target_properties(mpdata_shared PROPERTIES EXPORT_NAME mpdata VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR}
                                               LINK_DEPENDS ${version_script})
add_library(mpdata::mpdata ALIAS mpdata_shared)
add_library(mpdata::mpdata_static ALIAS mpdata_static)
