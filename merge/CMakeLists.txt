file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
target_sources(mpdata_objects PRIVATE ${sources})
