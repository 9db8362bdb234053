# `cpack` builds Debian packages. The IR reader has its own, so that only it depends on LLVM.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT
    "Mpdata maintainers <maintainers@users.noreply.mpdata.example>")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_MAIN_PACKAGE_NAME mpdata)
set(CPACK_DEBIAN_MAIN_DESCRIPTION "The mpdata command, libmpdata with its headers, and libmpdata-alloc.
The suggested packages are needed only to link the static library.")
set(CPACK_DEBIAN_MAIN_PACKAGE_SUGGESTS
    "libiberty-dev, libmd-dev, libyaml-dev, libzstd-dev, zlib1g-dev")

if(TARGET mpdata-ir OR TARGET mpdata-plugin)
  set(CPACK_DEBIAN_MAIN_PACKAGE_RECOMMENDS mpdata-ir)
  set(CPACK_DEBIAN_IR_PACKAGE_NAME mpdata-ir)
  set(CPACK_DEBIAN_IR_DESCRIPTION "Lets mpdata match read IR, and holds the plug-in for clang and lld.")
  set(CPACK_DEBIAN_IR_PACKAGE_DEPENDS "mpdata (= ${PROJECT_VERSION})")
endif()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "^${PROJECT_SOURCE_DIR}/build" "/__pycache__/")

include(CPack)
