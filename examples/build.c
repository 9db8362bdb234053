/* Builds a profile from a program's own data, and saves it. */
#include <mpdata/mpdata.h>

#include <stdlib.h>

static mpd_error err;

static void check(mpd_status status) {
    if (status != MPD_OK) {
        fprintf(stderr, "%s\n", err.message);
        exit(1);
    }
}

static uint64_t add_function(mpd_builder *builder, const char *name, const char *file,
                             uint32_t line) {
    mpd_function function = {mpd_guid(name), name, file, line};
    check(mpd_builder_add_function(builder, &function, &err));
    return function.guid;
}

static void add_allocation(mpd_builder *builder, const mpd_frame *frames, size_t count,
                           uint64_t bytes, uint64_t lifetime_ms) {
    uint64_t counters[] = {
        [MPD_ALLOC_COUNT] = 1, [MPD_TOTAL_SIZE] = bytes, [MPD_TOTAL_LIFETIME] = lifetime_ms};
    uint64_t present = 1 << MPD_ALLOC_COUNT | 1 << MPD_TOTAL_SIZE | 1 << MPD_TOTAL_LIFETIME;
    check(mpd_builder_add_context(builder,
                                  &(mpd_context){frames, count, counters, present, NULL, 0}, &err));
    for (size_t i = 1; i < count; i++)
        check(mpd_builder_add_call_site(builder, frames[i].function,
                                        &(mpd_call_site){&frames[i], 1, NULL, 0}, &err));
}

static mpd_profile *build(void) {
    mpd_builder *builder;
    check(mpd_builder_new(&builder, &err));
    uint64_t grow =
        add_function(builder, "_ZNSt6vectorIiSaIiEE7reserveEm", "/usr/include/c++/12/vector", 67);
    uint64_t load = add_function(builder, "_ZN4Shop4loadEv", "shop.cpp", 20);
    uint64_t serve = add_function(builder, "_ZN4Shop5serveEi", "shop.cpp", 40);
    add_allocation(builder, (mpd_frame[]){{grow, 9, 5, false}, {load, 3, 12, false}}, 2, 1 << 20,
                   600000);
    add_allocation(builder, (mpd_frame[]){{serve, 2, 17, false}}, 1, 4096, 3);
    mpd_profile *profile;
    check(mpd_builder_finish(builder, &profile, &err));
    mpd_builder_free(builder);
    return profile;
}

int main(int argc, char **argv) {
    mpd_profile *profile = build();
    check(mpd_profile_save(profile, argc > 1 ? argv[1] : "built.mpd", NULL, &err));
    mpd_profile_free(profile);
    return 0;
}
