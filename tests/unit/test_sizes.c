/* A merge gives the same bytes on either side of every size at which it changes how it works. The
 * right answer comes from the builder, which adds profiles in memory and without cursors. */
#include "merge/merge.h"

#include "base/buffer.h"
#include "format/llvm_layout.h"
#include "format/profile.h"
#include "tests/support/support.h"

#include <link.h>
#include <signal.h>
#include <sys/resource.h>

enum {
    ROUNDS = 24,
    MOST_INPUTS = 9,
    ADDRESS_COUNT = 9,
    DEEPEST = 6,
    SHARED_DEPTH = 120
};

/* Raw profiles of this program. tests/CMakeLists.txt gives it the build id. */

static const uint8_t build_id[32] = {0x00, 0x11, 0x22, 0x33, 0x44, 0x55, 0x66, 0x77, 0x88, 0x99,
                                     0xaa, 0xbb, 0xcc, 0xdd, 0xee, 0xff, 0x00, 0x11, 0x22, 0x33};
static const char *const this_program = "/proc/self/exe";
static uint64_t addresses[ADDRESS_COUNT]; /* the first is in no segment */
static size_t address_count = 1;
static uint64_t segment[3];

__attribute__((noinline)) static void note_caller(void) {
    addresses[address_count++] = (uintptr_t)__builtin_return_address(0) - 1;
}

__attribute__((always_inline)) static inline void inlined_once(void) {
    note_caller();
    note_caller();
}

__attribute__((always_inline)) static inline void inlined_twice(void) {
    inlined_once();
    note_caller();
}

static int note_segment(struct dl_phdr_info *program, size_t size, void *user) {
    (void)size, (void)user;
    for (const ElfW(Phdr) *part = program->dlpi_phdr; !segment[0]; part++) {
        if (part->p_type == PT_LOAD && part->p_flags & PF_X) {
            segment[0] = program->dlpi_addr + part->p_vaddr;
            segment[1] = segment[0] + part->p_memsz;
            segment[2] = program->dlpi_addr;
        }
    }
    return 1;
}

static void find_addresses(void) {
    note_caller();
    inlined_once();
    inlined_twice();
    inlined_once();
    dl_iterate_phdr(note_segment, NULL);
    ck_assert_uint_eq(address_count, ADDRESS_COUNT);
}

static void put_block(mpd_buffer *out, uint64_t stack_id, uint64_t *seed) {
    mpd_put_u64(out, stack_id);
    for (int counter = 0; counter < MPD_ACCESS_HISTOGRAM_SIZE; counter++)
        mpd_put_uint(out, 1 + random_below(seed, 300), mpd_counter_table[counter].llvm_width);
    uint32_t histogram_size = random_below(seed, 4) ? 0 : random_below(seed, 5);
    mpd_put_u32(out, histogram_size);
    mpd_put_u64(out, 0);
    for (uint32_t i = 0; i < histogram_size; i++)
        mpd_put_uint(out, random_below(seed, 1 << 16), 2);
}

/* Version 5; see spec/llvm-formats.md. In a dump that is out of order, many blocks share stack 0,
 * which is deep enough to end a batch early. */
static void put_dump(mpd_buffer *out, size_t count, uint64_t *seed) {
    size_t start = out->count;
    bool is_in_order = random_below(seed, 4);
    const uint64_t header[] = {MPD_LLVM_RAW_MAGIC, 5,          0,          48, 0, 0, 1,
                               segment[0],         segment[1], segment[2], 20};
    for (size_t i = 0; i < MPD_COUNT_OF(header); i++)
        mpd_put_u64(out, header[i]);
    mpd_put(out, build_id, sizeof build_id);
    mpd_patch_u64(out, start + 32, out->count - start);
    mpd_put_u64(out, count);
    for (size_t i = 0; i < count; i++)
        put_block(out, is_in_order || i < count / 2 ? i : i % 2 * random_below(seed, count), seed);
    mpd_patch_u64(out, start + 40, out->count - start);
    mpd_put_u64(out, count);
    for (size_t i = 0; i < count; i++) {
        size_t depth = is_in_order || i ? random_below(seed, DEEPEST + 1) : SHARED_DEPTH;
        mpd_put_u64(out, i);
        mpd_put_u64(out, depth);
        while (depth--)
            mpd_put_u64(out, addresses[random_below(seed, ADDRESS_COUNT)]);
    }
    mpd_patch_u64(out, start + 16, out->count - start);
}

static bytes random_raw(size_t blocks, uint64_t *seed) {
    mpd_buffer out = {0};
    for (uint64_t dumps = 1 + random_below(seed, 3); dumps; dumps--)
        put_dump(&out, blocks, seed);
    ck_assert(!out.failed);
    return (bytes){(char *)out.items, out.count};
}

/* Inputs and merges */

static int warnings_of_tmpdir;

static void count_warning(void *user, mpd_severity severity, const char *message) {
    (void)user;
    warnings_of_tmpdir += severity == MPD_WARNING && strstr(message, "TMPDIR");
}

static mpd_read_options options_for(unsigned threads) {
    mpd_read_options options = MPD_READ_OPTIONS_INIT;
    options.binaries = &this_program;
    options.binary_count = 1;
    options.threads = threads;
    options.borrow_inputs = true;
    options.failure_mode = MPD_FAIL_IF_ALL;
    options.diagnostics = (mpd_diagnostics){count_warning, NULL};
    return options;
}

static mpd_profile *open_bytes(bytes file) {
    mpd_profile *profile = NULL;
    mpd_read_options options = options_for(1);
    ASSERT_OK(mpd_profile_open_memory(&profile, file.data, file.size, &options, &err));
    return profile;
}

static bytes random_input(size_t blocks, bool may_be_unusual, uint64_t *seed) {
    static const mpd_format formats[] = {MPD_FORMAT_RAW, MPD_FORMAT_MPD, MPD_FORMAT_LLVM,
                                         MPD_FORMAT_YAML};
    mpd_format format = formats[random_below(seed, MPD_COUNT_OF(formats))];
    bool is_unusual = may_be_unusual && random_below(seed, 2);
    if (format == MPD_FORMAT_YAML)
        blocks = MPD_MIN(blocks, 40);
    bytes source = is_unusual ? random_yaml(*seed, 30) : random_raw(blocks, seed);
    if (format == MPD_FORMAT_RAW)
        return source;
    mpd_profile *profile = open_bytes(source);
    bytes converted = write_profile(profile, format);
    mpd_profile_free(profile);
    free(source.data);
    return converted;
}

/* Each is either tiny or as usual, so that all their combinations occur. */
static mpd_sizes random_sizes(uint64_t *seed) {
    mpd_sizes sizes = mpd_usual_sizes;
    const struct {
        size_t *size, least, spread;
    } choices[] = {{&sizes.raw_slice, 1, 40},         {&sizes.yaml_span, 2000, 9000},
                   {&sizes.batch_bytes, 5000, 40000}, {&sizes.streamed_contexts, 1, 50},
                   {&sizes.waiting_bytes, 900, 9000}, {&sizes.fan_in, 2, 3},
                   {&sizes.run_bytes, 1, 800},        {&sizes.held_contexts, 1, 50},
                   {&sizes.spooled_bytes, 1, 3000},   {&sizes.entries_a_thread, 1, 50},
                   {&sizes.blocks_at_once, 1, 2}};
    ck_assert_uint_eq(MPD_COUNT_OF(choices), sizeof sizes / sizeof(size_t));
    for (size_t i = 0; i < MPD_COUNT_OF(choices); i++) {
        if (random_below(seed, 3))
            *choices[i].size = choices[i].least + random_below(seed, choices[i].spread);
    }
    sizes.run_bytes = MPD_MIN(sizes.run_bytes, sizes.waiting_bytes - 1);
    return sizes;
}

static bytes write_version(const mpd_profile *profile, mpd_format format, int version,
                           unsigned threads) {
    bytes out = {0};
    FILE *stream = open_memstream(&out.data, &out.size);
    mpd_write_options options = MPD_WRITE_OPTIONS_INIT;
    options.format = format;
    options.memprof_version = version;
    options.full_schema = version == 3;
    options.threads = threads;
    ASSERT_OK(mpd_profile_write(profile, stream, &options, NULL, &err));
    fclose(stream);
    return out;
}

static void assert_same_output(const mpd_profile *merged, const mpd_profile *expected,
                               mpd_format format, int version) {
    bytes ours = write_version(merged, format, version, 4);
    bytes right = write_version(expected, format, version, 1);
    ck_assert_uint_eq(ours.size, right.size);
    ck_assert(memcmp(ours.data, right.data, ours.size) == 0);
    free(ours.data);
    free(right.data);
}

START_TEST(no_size_changes_a_byte) {
    uint64_t seed = (uint64_t)_i * 7919 + 1;
    /* Two rounds are large enough for several blocks of a .mpd file, and for a threaded sort. */
    bool is_large = _i < 2;
    size_t count = is_large ? 1 + 2 * (size_t)_i : 1 + random_below(&seed, MOST_INPUTS - 1);
    mpd_input inputs[MOST_INPUTS];
    mpd_builder *builder = NULL;
    ASSERT_OK(mpd_builder_new(&builder, &err));
    for (size_t i = 0; i < count; i++) {
        size_t blocks = is_large ? 3000 : 10 + random_below(&seed, 200);
        bytes file = _i == 0 ? random_raw(blocks, &seed) : random_input(blocks, _i % 4 == 3, &seed);
        inputs[i] = (mpd_input){NULL, file.data, file.size, 1 + random_below(&seed, 2) * i};
        mpd_profile *alone = open_bytes(file);
        ASSERT_OK(mpd_builder_add_profile(builder, alone, inputs[i].weight, NULL, &err));
        mpd_profile_free(alone);
    }
    /* Its damage comes to light only after its contexts have been yielded. */
    bytes bad = random_raw(100, &seed);
    bad.data = realloc(bad.data, bad.size + 1);
    bad.data[bad.size] = 0;
    inputs[count] = (mpd_input){NULL, bad.data, bad.size + 1, 1};
    size_t given = count + (size_t)_i % 2;

    mpd_profile *expected = NULL;
    ASSERT_OK(mpd_builder_finish(builder, &expected, &err));
    mpd_builder_free(builder);
    ck_assert_uint_gt(expected->inventory.contexts, is_large ? 1024 : 0);
    for (int attempt = 0; attempt < 2; attempt++) {
        mpd_sizes sizes = random_sizes(&seed);
        mpd_read_options options = options_for(attempt ? 1 + (unsigned)random_below(&seed, 3) : 16);
        mpd_profile *merged = NULL;
        ASSERT_OK(mpd_merge_sized(&merged, inputs, given, &options, &sizes, &err));
        ck_assert_uint_eq(mpd_profile_origin(merged)->inputs_used, count);
        assert_same_output(merged, expected, MPD_FORMAT_MPD, -1);
        assert_same_output(merged, expected, MPD_FORMAT_LLVM,
                           (int[]){4, 3, 2, 0}[(_i + attempt) % 4]);
        if (!is_large)
            assert_same_output(merged, expected, MPD_FORMAT_YAML, -1);
        mpd_profile_free(merged);
    }
    mpd_profile_free(expected);
    for (size_t i = 0; i <= count; i++)
        free((void *)inputs[i].data);
}
END_TEST

/* Two copies of one raw file, with sizes at which every step wants a scratch file. */
static mpd_status merge_spilling(mpd_profile **out, bytes raw, bool spills, mpd_error *err) {
    static mpd_sizes sizes;
    sizes = mpd_usual_sizes;
    if (spills)
        sizes.batch_bytes = sizes.waiting_bytes =
            1000 * (sizes.run_bytes = sizes.held_contexts = 2);
    mpd_input input = {NULL, raw.data, raw.size, 1};
    mpd_read_options options = options_for(2);
    options.failure_mode = MPD_FAIL_NEVER;
    return mpd_merge_sized(out, (mpd_input[]){input, input}, 2, &options, &sizes, err);
}

START_TEST(without_a_directory_the_data_stays_in_memory) {
    bytes raw = random_raw(100, &(uint64_t){5});
    setenv("TMPDIR", "/no/such/directory", 1);
    mpd_profile *small = NULL, *spilled = NULL;
    ASSERT_OK(merge_spilling(&small, raw, false, &err));
    ck_assert_int_eq(warnings_of_tmpdir, 0);
    ASSERT_OK(merge_spilling(&spilled, raw, true, &err));
    ck_assert_int_eq(warnings_of_tmpdir, 1);
    assert_same_output(spilled, small, MPD_FORMAT_MPD, -1);
    mpd_profile_free(small);
    mpd_profile_free(spilled);
    free(raw.data);
}
END_TEST

START_TEST(a_full_disk_fails_the_merge_and_blames_no_input) {
    bytes raw = random_raw(100, &(uint64_t){5});
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){16, usual.rlim_max});
    mpd_profile *profile = NULL;
    mpd_error err;
    mpd_status status = merge_spilling(&profile, raw, true, &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    ck_assert_int_eq(status, MPD_E_IO);
    ck_assert_ptr_null(profile);
    ck_assert_ptr_eq(strstr(err.message, "cannot keep working data in"), err.message);
    ASSERT_CONTAINS(err.message, "TMPDIR");
    free(raw.data);
}
END_TEST

START_TEST(many_inputs_need_few_descriptors) {
    enum {
        INPUTS = 600
    };
    bytes raw = random_raw(10, &(uint64_t){5});
    static mpd_input inputs[INPUTS];
    for (size_t i = 0; i < INPUTS; i++)
        inputs[i] = (mpd_input){NULL, raw.data, raw.size, 1};
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    mpd_sizes sizes = mpd_usual_sizes;
    sizes.fan_in = 4;
    sizes.run_bytes = 1;
    mpd_read_options options = options_for(2);
    mpd_profile *merged = NULL, *weighted = NULL;
    ASSERT_OK(mpd_merge_sized(&merged, inputs, INPUTS, &options, &sizes, &err));
    ck_assert_int_eq(warnings_of_tmpdir, 0);
    inputs->weight = INPUTS;
    ASSERT_OK(mpd_merge(&weighted, inputs, 1, &options, &err));
    assert_same_output(merged, weighted, MPD_FORMAT_MPD, -1);
    mpd_profile_free(merged);
    mpd_profile_free(weighted);
    free(raw.data);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, find_addresses, NULL);
    tcase_add_loop_test(tests, no_size_changes_a_byte, 0, ROUNDS);
    tcase_add_test(tests, without_a_directory_the_data_stays_in_memory);
    tcase_add_test(tests, a_full_disk_fails_the_merge_and_blames_no_input);
    tcase_add_test(tests, many_inputs_need_few_descriptors);
}
