/* Cutting a demangled name down to what tells functions apart. `out` needs room for the text. */
#ifndef MPD_SUMMARY_NAMES_SHORTEN_H
#define MPD_SUMMARY_NAMES_SHORTEN_H

void mpd_shorten_cxx(char *out, const char *text);
void mpd_shorten_rust(char *out, const char *text);

#endif
