#include "reader/symbolize/binary.h"

#include "base/pages.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "reader/symbolize/elf_symbols.h"
#include "reader/symbolize/unit.h"

#include <pthread.h>
#include <string.h>

/* A unit stays with the worker that first read it, because that worker's handle has its line table.
 */
typedef struct worker_state {
    pthread_mutex_t lock;
    mpd_unit_reader reader;
    mpd_type_reader types;
    bool is_open;
} worker_state;

typedef struct assigned_unit {
    mpd_compile_unit unit;
    worker_state *worker_state;
} assigned_unit;

/* The symbols of one unit. */
typedef struct unit_job {
    assigned_unit *unit;
    size_t first, count;
} unit_job;

struct mpd_binary {
    const char *path;
    bool is_open;
    bool is_last_use; /* no unit will be read twice */
    mpd_debug_info info;
    MPD_VEC(assigned_unit) units;
    mpd_code_ranges ranges;

    mpd_map known_by_address[MPD_DETAIL_COUNT];
    MPD_VEC(mpd_symbol) known;
    MPD_VEC(mpd_symbol *) wanted;
    MPD_VEC(unit_job) jobs;

    const char *plain_gmlt_unit; /* the least name of those seen */
    unsigned worker_count;
    worker_state workers[];
};

mpd_binary *mpd_binary_new(const char *path, const char *debug_path,
                           const mpd_read_options *options) {
    unsigned threads = mpd_thread_count(options->threads);
    mpd_binary *binary = calloc(1, sizeof *binary + threads * sizeof(worker_state));
    if (!binary)
        return NULL;
    binary->path = debug_path;
    binary->info.companions = (mpd_companions){.neighbours = {path, debug_path},
                                               .directories = options->binary_dirs,
                                               .directory_count = options->binary_dir_count,
                                               .lock = PTHREAD_MUTEX_INITIALIZER};
    binary->worker_count = threads;
    for (unsigned i = 0; i < threads; i++)
        binary->workers[i].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    return binary;
}

void mpd_binary_rest(mpd_binary *binary) {
    for (size_t i = 0; i < binary->units.count; i++)
        mpd_unit_close(&binary->units.items[i].unit);
    for (unsigned i = 0; i < binary->worker_count; i++) {
        mpd_type_reader_free(&binary->workers[i].types);
        mpd_unit_reader_close(&binary->workers[i].reader);
        binary->workers[i].is_open = false;
    }
    mpd_companions_rest(&binary->info.companions);
    mpd_debug_file_close(&binary->info.program);
    mpd_debug_file_close(&binary->info.common);
    binary->units.count = binary->ranges.count = 0;
    binary->is_open = binary->is_last_use = false;
}

void mpd_binary_free(mpd_binary *binary) {
    if (!binary)
        return;
    mpd_binary_rest(binary);
    for (unsigned i = 0; i < binary->worker_count; i++) {
        mpd_arena_free(&binary->workers[i].reader.results);
        pthread_mutex_destroy(&binary->workers[i].lock);
    }
    free(binary->units.items);
    free(binary->ranges.items);
    for (size_t i = 0; i < MPD_DETAIL_COUNT; i++)
        mpd_map_free(&binary->known_by_address[i]);
    pthread_mutex_destroy(&binary->info.companions.lock);
    free(binary->known.items);
    free(binary->wanted.items);
    free(binary->jobs.items);
    free(binary);
}

static mpd_status ready_worker(mpd_binary *binary, worker_state *worker, mpd_error *err) {
    worker->reader.info = &binary->info;
    worker->reader.err = err;
    worker->types.units = &worker->reader;
    mpd_status status = worker->is_open ? MPD_OK : mpd_unit_reader_open(&worker->reader);
    worker->is_open = status == MPD_OK;
    if (!worker->is_open)
        mpd_unit_reader_close(&worker->reader);
    return status;
}

/* Clang writes no .debug_aranges, so each unit is asked for its ranges. */
static mpd_status list_units(mpd_binary *binary, mpd_unit_reader *reader) {
    for (size_t i = 0; i < reader->program.info_unit_count; i++) {
        mpd_dwarf_unit *unit = &reader->program.units.items[i];
        if (unit->type_offset)
            continue;
        mpd_die root = mpd_die_root(unit);
        mpd_addressing addressing;
        size_t ranges_before = binary->ranges.count;
        MPD_TRY(mpd_die_addressing(&root, &addressing, reader->err));
        MPD_TRY(mpd_die_ranges(&root, &addressing, (uint32_t)binary->units.count, &binary->ranges,
                               reader->err));
        assigned_unit found = {.unit = {.number = i, .size = (uint64_t)(unit->end - unit->start)}};
        MPD_TRY_ALLOC(binary->ranges.count == ranges_before || mpd_vec_push(&binary->units, found),
                      reader->err);
    }
    mpd_ranges_sort(&binary->ranges);
    return MPD_OK;
}

static mpd_status open_binary(mpd_binary *binary, mpd_error *err) {
    if (binary->is_open)
        return MPD_OK;
    mpd_debug_info *info = &binary->info;
    MPD_TRY(mpd_debug_file_open(&info->program, binary->path, false, binary->worker_count, err));
    MPD_TRY(
        mpd_companions_open_common(&info->companions, &info->program.sections, &info->common, err));
    MPD_TRY(ready_worker(binary, &binary->workers[0], err));
    mpd_unit_reader *reader = &binary->workers[0].reader;
    MPD_TRY(mpd_unit_outcome(reader, list_units(binary, reader)));
    binary->is_open = true;
    return MPD_OK;
}

void mpd_binary_prepare(mpd_binary *binary) {
    mpd_error ignored;
    if (open_binary(binary, &ignored) != MPD_OK)
        mpd_binary_rest(binary);
}

/* A job without symbols lists the unit's functions. */
static mpd_status read_unit(const mpd_binary *binary, const unit_job *job) {
    mpd_unit_reader *reader = &job->unit->worker_state->reader;
    mpd_compile_unit *unit = &job->unit->unit;
    return mpd_unit_outcome(
        reader, job->count ? mpd_unit_resolve(reader, &job->unit->worker_state->types, unit,
                                              binary->wanted.items + job->first, job->count)
                           : mpd_unit_list_functions(reader, unit));
}

static mpd_status run_job(void *user, size_t index, unsigned worker, mpd_error *err) {
    mpd_binary *binary = user;
    const unit_job *job = &binary->jobs.items[index];
    assigned_unit *unit = job->unit;
    if (!unit->worker_state)
        unit->worker_state = &binary->workers[worker];
    pthread_mutex_lock(&unit->worker_state->lock);
    mpd_status status = ready_worker(binary, unit->worker_state, err);
    if (status == MPD_OK)
        status = read_unit(binary, job);
    if (binary->is_last_use) /* the next unit reuses the memory while it is in the cache */
        mpd_unit_close(&unit->unit);
    pthread_mutex_unlock(&unit->worker_state->lock);
    return status;
}

static int largest_unit_first(const void *left, const void *right) {
    const mpd_compile_unit *a = &((const unit_job *)left)->unit->unit;
    const mpd_compile_unit *b = &((const unit_job *)right)->unit->unit;
    return a->size != b->size ? MPD_ORDER(b->size, a->size) : MPD_ORDER(a->number, b->number);
}

static mpd_status run_jobs(mpd_binary *binary, mpd_error *err) {
    mpd_sort(binary->jobs.items, binary->jobs.count, sizeof(unit_job), largest_unit_first);
    MPD_TRY(mpd_parallel_for(binary->jobs.count, binary->worker_count, run_job, binary, err));
    for (size_t i = 0; i < binary->jobs.count; i++) {
        const char *name = binary->jobs.items[i].unit->unit.lacks_profiling_info;
        if (name && (!binary->plain_gmlt_unit || strcmp(name, binary->plain_gmlt_unit) < 0))
            binary->plain_gmlt_unit = name;
    }
    return MPD_OK;
}

/* Orders the wanted symbols by unit and address, drops those that lie in no unit, and makes a job
 * of each unit that holds some. */
static bool plan_jobs(mpd_binary *binary, mpd_symbol *symbols) {
    mpd_symbol **wanted = binary->wanted.items;
    size_t count = 0;
    mpd_keyed_row *placed = mpd_array_to_fill(mpd_keyed_row, binary->wanted.count);
    for (size_t i = 0, near = 0; placed && i < binary->wanted.count; i++) {
        uint32_t unit = mpd_ranges_find(&binary->ranges, wanted[i]->address, &near);
        if (unit != MPD_NONE)
            placed[count++] =
                (mpd_keyed_row){unit, wanted[i]->address, (uint32_t)(wanted[i] - symbols)};
    }
    binary->wanted.count = count;
    binary->jobs.count = 0;
    bool done = placed && mpd_sort_keyed_rows(placed, count);
    for (size_t first = 0, end = 0; done && first < count; first = end) {
        for (; end < count && placed[end].high == placed[first].high; end++)
            wanted[end] = &symbols[placed[end].index];
        done = mpd_vec_push(&binary->jobs, (unit_job){&binary->units.items[placed[first].high],
                                                      first, end - first});
    }
    free(placed);
    return done;
}

/* The debug info describes only one of the functions that a linker folded. */
static mpd_status drop_folded_types(mpd_binary *binary, mpd_error *err) {
    size_t count = 0;
    mpd_symbol **symbols = binary->wanted.items;
    mpd_keyed_row *typed = mpd_array_to_fill(mpd_keyed_row, binary->wanted.count);
    for (uint32_t i = 0; typed && i < binary->wanted.count; i++) {
        if (symbols[i]->type)
            typed[count++] = (mpd_keyed_row){symbols[i]->address, 0, i};
    }
    mpd_named_address *named = typed ? mpd_new_array(mpd_named_address, count) : NULL;
    mpd_status status =
        named && mpd_sort_keyed_rows(typed, count) ? MPD_OK : mpd_out_of_memory(err);
    for (size_t i = 0; status == MPD_OK && i < count; i++)
        named[i] = (mpd_named_address){.address = typed[i].high, .name = ""};
    if (status == MPD_OK && count)
        status = mpd_elf_name_addresses_in(&binary->info.program.elf, binary->path, named, count,
                                           NULL, err);
    for (size_t i = 0; status == MPD_OK && i < count; i++) {
        if (named[i].is_folded)
            symbols[typed[i].index]->type = NULL;
    }
    free(typed);
    free(named);
    return status;
}

/* Fills in the symbols that an earlier call has asked for, and lists the others as wanted. */
static bool recall(mpd_binary *binary, mpd_symbol *symbols, size_t count) {
    binary->wanted.count = 0;
    for (size_t i = 0; i < count; i++) {
        mpd_symbol *symbol = &symbols[i];
        if (symbol->binary != binary)
            continue;
        uint32_t row = mpd_map_get(&binary->known_by_address[symbol->detail], symbol->address);
        if (row != MPD_NONE)
            *symbol = binary->known.items[row];
        else if (!mpd_vec_push(&binary->wanted, symbol))
            return false;
    }
    return true;
}

static bool remember(mpd_binary *binary) {
    for (size_t i = 0; i < binary->wanted.count; i++) {
        const mpd_symbol *symbol = binary->wanted.items[i];
        uint32_t *row = mpd_map_at(&binary->known_by_address[symbol->detail], symbol->address);
        if (!row || !mpd_vec_push(&binary->known, *symbol))
            return false;
        *row = (uint32_t)binary->known.count - 1;
    }
    return true;
}

mpd_status mpd_binary_resolve(mpd_binary *binary, mpd_symbol *symbols, size_t count,
                              bool is_last_use, mpd_error *err) {
    MPD_TRY_ALLOC(count < MPD_NONE && recall(binary, symbols, count), err);
    binary->is_last_use = is_last_use;
    if (binary->wanted.count) {
        MPD_TRY(open_binary(binary, err));
        MPD_TRY_ALLOC(plan_jobs(binary, symbols), err);
        MPD_TRY(run_jobs(binary, err));
        MPD_TRY(drop_folded_types(binary, err));
        MPD_TRY_ALLOC(is_last_use || remember(binary), err);
    }
    if (is_last_use)
        mpd_binary_rest(binary);
    return MPD_OK;
}

mpd_status mpd_binary_each_function(mpd_binary *binary, mpd_function_fn *visit, void *user,
                                    mpd_error *err) {
    MPD_TRY(open_binary(binary, err));
    binary->jobs.count = 0;
    for (size_t i = 0; i < binary->units.count; i++)
        MPD_TRY_ALLOC(mpd_vec_push(&binary->jobs, (unit_job){&binary->units.items[i], 0, 0}), err);
    MPD_TRY(run_jobs(binary, err));
    for (unsigned i = 0; i < binary->worker_count; i++) {
        const mpd_unit_reader *reader = &binary->workers[i].reader;
        for (size_t j = 0; j < reader->functions.count; j++) {
            if (reader->functions.items[j] && !visit(user, reader->functions.items[j]))
                return MPD_OK;
        }
    }
    return MPD_OK;
}

void mpd_binary_report(const mpd_binary *binary, const mpd_diagnostics *diagnostics) {
    if (binary->plain_gmlt_unit)
        mpd_report(diagnostics, MPD_WARNING,
                   "%s: %s was compiled with -gmlt alone, so functions are missing and the names "
                   "and lines of the rest will never match; add -fdebug-info-for-profiling",
                   binary->path, binary->plain_gmlt_unit);
}
