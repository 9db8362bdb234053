#include "tests/support/match_support.h"

#include "tests/support/support.h"

#include <inttypes.h>

enum {
    MAX_FRAMES = 16,
    TEXT_SIZE = 2048
};

typedef struct noted_stack {
    mpd_debug_frame frames[MAX_FRAMES];
    bool is_inline[MAX_FRAMES];
    char names[MAX_FRAMES][2];
    size_t count;
} noted_stack;

static uint32_t read_number(const char **text, char mark) {
    if (**text != mark)
        return 1;
    char *end;
    uint32_t number = (uint32_t)strtoul(*text + 1, &end, 10);
    *text = end;
    return number;
}

/* Reads frames up to a word of several letters or the end, and returns the rest. */
static const char *read_stack(const char *text, noted_stack *stack) {
    for (stack->count = 0;; stack->count++) {
        text += strspn(text, " ");
        if (strspn(text, "abcdefghijklmnopqrstuvwxyz") != 1)
            return text;
        char *name = stack->names[stack->count];
        name[0] = *text++;
        name[1] = '\0';
        mpd_debug_frame *frame = &stack->frames[stack->count];
        *frame = (mpd_debug_frame){.function = name, .line_offset = read_number(&text, '+')};
        frame->column = read_number(&text, ':');
        stack->is_inline[stack->count] = *text == '*';
        text += *text == '*';
    }
}

static void write_frames(FILE *yaml, const noted_stack *stack, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const mpd_debug_frame *frame = &stack->frames[i];
        fprintf(yaml, "{Function: %s, LineOffset: %u, Column: %u, IsInlineFrame: %s},",
                frame->function, frame->line_offset, frame->column,
                stack->is_inline[i] ? "true" : "false");
    }
}

static void write_counters(FILE *yaml, const char *text) {
    fprintf(yaml,
            "MemInfoBlock: {AllocCount: 1, TotalSize: %s, TotalLifetime: %d, "
            "TotalLifetimeAccessDensity: %d}",
            strchr(text, ' '), *text == 'c' ? 300000 : 1, *text == 'h' ? 1000000 : 0);
}

/* Files the context and its call sites under each function inlined at their addresses. */
static void write_context(FILE *yaml, const char *text) {
    noted_stack stack;
    text = read_stack(text, &stack);
    for (size_t first = 0, end = 1; end <= stack.count; end++) {
        if (end < stack.count && stack.is_inline[end - 1])
            continue;
        for (size_t i = first; i < end; i++) {
            fprintf(yaml, "- {GUID: %s, ", stack.names[i]);
            if (first == 0) {
                fputs("AllocSites: [{Callstack: [", yaml);
                write_frames(yaml, &stack, 0, stack.count);
                fputs("], ", yaml);
                write_counters(yaml, text);
                fputs("}], ", yaml);
            }
            if (i > 0) {
                fputs("CallSites: [{Frames: [", yaml);
                write_frames(yaml, &stack, first, end);
                fputs("]}]", yaml);
            }
            fputs("}\n", yaml);
        }
        first = end;
    }
}

mpd_profile *profile_from_notation(const char *notation) {
    char *text;
    size_t size;
    FILE *yaml = open_memstream(&text, &size);
    fputs("HeapProfileRecords:\n", yaml);
    char *copy = strdup(notation);
    for (char *rest = copy; rest;)
        write_context(yaml, strsep(&rest, ";"));
    free(copy);
    fclose(yaml);
    mpd_profile *profile = open_text(text);
    free(text);
    return profile;
}

/* Cuts the spaces around a name, and tells whether it had a "!". */
static bool trim_name(char **name) {
    bool is_marked = strchr(*name, '!');
    *name += strspn(*name, " ");
    (*name)[strcspn(*name, " !")] = '\0';
    return is_marked;
}

static void add_call(mpd_module *module, char *text) {
    mpd_module_call call = MPD_MODULE_CALL_INIT;
    char *callee = strsep(&text, "@");
    call.flags = trim_name(&callee) ? MPD_CALL_INVOKE : 0;
    call.callee = strcmp(callee, "new") == 0 ? "_Znwm" : callee;
    noted_stack stack;
    read_stack(text, &stack);
    call.frames = stack.frames;
    call.frame_count = stack.count;
    ck_assert_int_eq(mpd_module_add_call(module, &call, NULL), MPD_OK);
}

mpd_module *module_from_notation(const char *notation) {
    mpd_module *module;
    ck_assert_int_eq(mpd_module_new(&module, NULL), MPD_OK);
    char *copy = strdup(notation);
    for (char *rest = copy; rest;) {
        char *calls = strsep(&rest, ";");
        char *name = strsep(&calls, ":");
        uint64_t flags = trim_name(&name) ? MPD_FUNCTION_ALWAYS_INLINE : 0;
        ck_assert_int_eq(mpd_module_add_function(module, name, flags, NULL), MPD_OK);
        while (calls)
            add_call(module, strsep(&calls, ","));
    }
    free(copy);
    return module;
}

match_case run_match(const char *profile, const char *module, const mpd_match_options *options) {
    match_case made = {.profile = profile_from_notation(profile),
                       .module = module ? module_from_notation(module) : NULL};
    const mpd_module *modules[] = {made.module};
    ASSERT_OK(mpd_match_modules(&made.match, made.profile, modules, module != NULL, options, &err));
    return made;
}

void free_case(match_case *subject) {
    mpd_match_free(subject->match);
    mpd_module_free(subject->module);
    mpd_profile_free(subject->profile);
}

uint64_t id_of(const char *frame) {
    noted_stack stack;
    read_stack(frame, &stack);
    ck_assert_uint_eq(stack.count, 1);
    mpd_frame hashed = {mpd_guid(stack.names[0]), stack.frames->line_offset, stack.frames->column,
                        false};
    return mpd_context_id(&hashed, 1);
}

static int letter_of(uint64_t id) {
    for (char name[2] = "a"; *name <= 'z'; ++*name) {
        if (id_of(name) == id)
            return *name;
    }
    return '?';
}

const char *decision_text(const mpd_decision *decision) {
    static char text[TEXT_SIZE];
    if (decision->hint != MPD_HINT_CONTEXT)
        return mpd_hint_name(decision->hint);
    FILE *stream = fmemopen(text, sizeof text, "w");
    for (size_t i = 0; i < decision->entry_count; i++) {
        const mpd_hint_entry *entry = &decision->entries[i];
        fputs(i ? "; " : "", stream);
        for (size_t j = 0; j < entry->stack_size; j++)
            fprintf(stream, "%c ", letter_of(entry->stack[j]));
        fputs(mpd_hint_name(entry->hint), stream);
        for (size_t j = 0; j < entry->size_count; j++)
            fprintf(stream, " %" PRIu64, entry->sizes[j].bytes);
    }
    fclose(stream);
    return text;
}

const char *allocations_text(const mpd_match *match) {
    static char text[TEXT_SIZE];
    *text = '\0';
    FILE *stream = fmemopen(text, sizeof text, "w");
    const mpd_allocation *allocation;
    for (size_t i = 0; (allocation = mpd_match_get_allocation(match, i)); i++) {
        fputs(i ? " | " : "", stream);
        for (size_t j = 0; j < allocation->frame_count; j++)
            fprintf(stream, "%s ", allocation->frames[j].function);
        fprintf(stream, "= %s", decision_text(allocation->decision));
    }
    fclose(stream);
    return text;
}

void expect_match(const char *profile, const char *module, const mpd_match_options *options,
                  const char *expected) {
    match_case subject = run_match(profile, module, options);
    ck_assert_str_eq(allocations_text(subject.match), expected);
    free_case(&subject);
}
