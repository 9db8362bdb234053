/* mpdata show, for a sample profile. */
#include "tools/cli/console.h"
#include "tools/commands/sample/names.h"
#include "tools/commands/sample/reading.h"
#include "tools/commands/sample/views.h"

#define FIELD(name) offsetof(sample_show_settings, name)

static const option options[] = {
    {"sample", OPTION_FLAG, FIELD(sample), NULL,
     "treat the input as a sample profile (default: detect this from its content)"},
    {"hot-func-list", OPTION_FLAG, FIELD(hot_functions), NULL,
     "also list the hot functions; with --topn N, only the first N of them"},
    {"show-prof-sym-list", OPTION_FLAG, FIELD(symbols), NULL,
     "also print the list of all the program's functions, if the profile has one"},
    {"show-sec-info-only", OPTION_FLAG, FIELD(sections), NULL,
     "print only the table of sections; the file must be in the extensible format"},
    SAMPLE_READING_OPTIONS(sample_show_settings),
};

const option_group sample_show_options = {"Sample profiles", options, COUNT_OF(options)};

typedef MPD_VEC(const mpd_sample_function *) function_list;

/* `wanted` is a function's name, which stands for all of its contexts, or one context. */
static int choose_functions(function_list *chosen, const mpd_sample_profile *profile,
                            const char *wanted) {
    mpd_buffer context = {0};
    for (size_t i = 0; !context.failed && i < profile->function_count; i++) {
        const mpd_sample_function *function = profile->functions[i];
        if (!wanted || is_named(function->name, wanted) ||
            strcmp(spell_context(&context, function), wanted) == 0)
            context.failed |= !mpd_vec_push(chosen, function);
    }
    return finish_spelling(&context);
}

static int print_as_text(FILE *stream, const function_list *chosen) {
    mpd_buffer context = {0};
    for (size_t i = 0; i < chosen->count; i++)
        print_sample_function(stream, spell_context(&context, chosen->items[i]), chosen->items[i]);
    return finish_spelling(&context);
}

static int print_functions(const sample_show_request *request, const mpd_sample_profile *profile) {
    const char *wanted = request->function && *request->function ? request->function : NULL;
    if (wanted && request->all_functions) {
        warn("--function has no effect beside --all-functions");
        wanted = NULL;
    }
    function_list chosen = {0};
    int status = choose_functions(&chosen, profile, wanted);
    if (status == EXIT_OK && wanted && chosen.count == 0) {
        warn("%s has no record of %s; --function takes a whole linkage name or context",
             request->input->path, wanted);
        if (console.is_llvm_profdata && !request->json)
            print_sample_function(request->stream, "", &(mpd_sample_function){0});
    }
    if (status == EXIT_OK)
        status = request->json ? print_samples_as_json(request->stream, chosen.items, chosen.count)
                               : print_as_text(request->stream, &chosen);
    free((void *)chosen.items);
    return status;
}

static void print_symbols(FILE *stream, const mpd_sample_profile *profile) {
    fputs("======== Dump profile symbol list ========\n", stream);
    for (size_t i = 0; i < profile->symbol_count; i++) {
        print_escaped(stream, profile->symbols[i]);
        putc('\n', stream);
    }
}

static int print_profile(const sample_show_request *request, const mpd_sample_profile *profile) {
    const sample_show_settings *settings = request->settings;
    if (settings->sections) {
        if (profile->file && profile->file->format == MPD_SAMPLE_EXTENSIBLE)
            print_sample_sections(request->stream, profile->file);
        else
            warn("%s is not in the extensible format, so it has no sections", request->input->path);
        return EXIT_OK;
    }
    int status = print_functions(request, profile);
    if (status == EXIT_OK && settings->symbols)
        print_symbols(request->stream, profile);
    if (status == EXIT_OK && request->detailed_summary)
        status = print_sample_summary(request->stream, profile);
    if (status == EXIT_OK && (settings->hot_functions || request->top_count))
        status = print_hot_functions(request->stream, profile, request->top_count);
    return status;
}

int show_samples(const sample_show_request *request) {
    const sample_show_settings *settings = request->settings;
    /* llvm-profdata prints them after the JSON. */
    if (request->json && !console.is_llvm_profdata &&
        (settings->symbols || settings->sections || settings->hot_functions ||
         request->detailed_summary || request->top_count))
        return fail_usage("the JSON of a sample profile holds only its functions; the summary, hot "
                          "functions, symbols and sections are printed as text");
    mpd_sample_profile *profile;
    int status = open_samples(&profile, request->input, &settings->reading);
    if (status == EXIT_OK)
        status = print_profile(request, profile);
    mpd_sample_free(profile);
    return status;
}
