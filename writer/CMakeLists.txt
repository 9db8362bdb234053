target_sources(mpdata_objects PRIVATE
  mpd_encoding.c
  mpd_file.c
  output.c
  sink.c
  write.c
)
