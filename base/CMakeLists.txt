target_sources(mpdata_objects PRIVATE
  arena.c
  blake3.c
  buffer.c
  cursor.c
  error.c
  intern.c
  map.c
  parallel.c
  sized_options.c
  sort.c
  text.c
  vec.c
)
