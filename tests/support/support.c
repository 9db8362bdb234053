#include "tests/support/support.h"

#include <inttypes.h>

mpd_profile *open_text(const char *yaml) {
    mpd_profile *profile = NULL;
    ASSERT_OK(mpd_profile_open_memory(&profile, yaml, strlen(yaml), NULL, &err));
    return profile;
}

bytes write_profile(const mpd_profile *profile, mpd_format format) {
    bytes out = {0};
    FILE *stream = open_memstream(&out.data, &out.size);
    mpd_write_options options = MPD_WRITE_OPTIONS_INIT;
    options.format = format;
    ASSERT_OK(mpd_profile_write(profile, stream, &options, NULL, &err));
    fclose(stream);
    return out;
}

bytes read_file(const char *path) {
    bytes out = {0};
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file, "cannot open %s", path);
    FILE *stream = open_memstream(&out.data, &out.size);
    for (int byte; (byte = getc(file)) != EOF;)
        putc(byte, stream);
    fclose(stream);
    fclose(file);
    return out;
}

uint64_t random_below(uint64_t *state, uint64_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 24) % limit;
}

enum {
    MOST_FRAMES = 5
};

typedef struct random_stack {
    unsigned count, function[MOST_FRAMES], line[MOST_FRAMES], is_inline[MOST_FRAMES];
} random_stack;

static random_stack make_stack(uint64_t *state) {
    random_stack stack = {.count = 1 + random_below(state, MOST_FRAMES)};
    for (unsigned i = 0; i < stack.count; i++) {
        stack.function[i] = random_below(state, 4);
        stack.line[i] = random_below(state, 4) == 0;
        stack.is_inline[i] = random_below(state, 3) == 0;
    }
    return stack;
}

static void print_stack(FILE *out, const random_stack *stack) {
    for (unsigned i = 0; i < stack->count; i++)
        fprintf(out, "%s{Function: f%u, LineOffset: %u, Column: 3, IsInlineFrame: %s}",
                i ? ", " : "[", stack->function[i], stack->line[i],
                stack->is_inline[i] ? "true" : "false");
    fputs("]", out);
}

static void print_alloc_site(FILE *out, unsigned record_of, const random_stack *stack,
                             uint64_t state) {
    fprintf(out, "- {GUID: f%u, AllocSites: [{Callstack: ", record_of);
    print_stack(out, stack);
    fputs(", MemInfoBlock: {", out);
    for (mpd_counter counter = 0; mpd_counter_name(counter); counter++) {
        uint64_t value = random_below(&state, counter == MPD_TOTAL_LIFETIME ? 1 << 30 : 1000);
        if (random_below(&state, 4))
            fprintf(out, "%s: %" PRIu64 ", ", mpd_counter_name(counter),
                    random_below(&state, 200) ? value : UINT64_MAX - value);
    }
    fputs("}}]}\n", out);
}

bytes random_yaml(uint64_t seed, int contexts) {
    bytes text = {0};
    FILE *out = open_memstream(&text.data, &text.size);
    fputs("HeapProfileRecords:\n", out);
    for (int i = 0; i < contexts; i++) {
        random_stack stack = make_stack(&seed);
        bool is_usual = random_below(&seed, 4);
        for (unsigned depth = 0;
             depth == 0 || (is_usual && depth < stack.count && stack.is_inline[depth - 1]); depth++)
            print_alloc_site(out, is_usual ? stack.function[depth] : i % 5U, &stack, seed + 1);
        stack = make_stack(&seed);
        fprintf(out, "- {GUID: f%u, CallSites: [{CalleeGuids: [f%d], Frames: ", stack.function[0],
                i % 3);
        print_stack(out, &stack);
        fputs("}]}\n", out);
    }
    unsigned datum = random_below(&seed, 3);
    fprintf(out,
            "DataAccessProfiles:\n  KnownColdSymbols: [cold%u]\n  KnownColdStrHashes: [%u]\n"
            "  SampledRecords: [{Symbol: s%u, AccessCount: 7, Locations: [{FileName: a.c, Line: "
            "%d}]}]\n",
            datum, datum, datum, contexts);
    fclose(out);
    return text;
}

int main(void) {
    Suite *suite = suite_create("mpdata");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 300);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
