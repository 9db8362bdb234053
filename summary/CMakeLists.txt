file(GLOB sources CONFIGURE_DEPENDS *.c)
target_sources(mpdata_objects PRIVATE ${sources} names/demangle.c names/provenance.c names/shorten.c)
