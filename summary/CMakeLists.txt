file(GLOB sources CONFIGURE_DEPENDS *.c names/*.c)
list(FILTER sources EXCLUDE REGEX "_demangler\\.c$") # an optional part
target_sources(mpdata_objects PRIVATE ${sources})
