#include "tools/commands/show/probes.h"

#include "base/sort.h"
#include "base/vec.h"
#include "tools/cli/console.h"
#include "tools/text/json.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define LETTERS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool needs_quotes(const char *text) {
    static const char *const not_text[] = {"null", "true", "false"};
    for (size_t i = 0; i < sizeof not_text / sizeof *not_text; i++) {
        if (strcasecmp(text, not_text[i]) == 0)
            return true;
    }
    return strspn(text, LETTERS) == 0 || text[strspn(text, LETTERS "0123456789-^.,")];
}

static bool is_printable_ascii(const char *text) {
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

static void print_yaml_text(FILE *out, const char *label, const char *text) {
    if (!text)
        return;
    fputs(label, out);
    if (!is_printable_ascii(text)) {
        json_text(&(json_writer){.stream = out}, NULL, text);
    } else if (needs_quotes(text)) {
        fputc('\'', out);
        for (; *text; text++)
            fprintf(out, "%c%s", *text, *text == '\'' ? "'" : "");
        fputc('\'', out);
    } else {
        fputs(text, out);
    }
    fputc('\n', out);
}

static void print_yaml(FILE *out, const mpd_pgo_probes *probes) {
    fputs(probes->count ? "---\nProbes:\n" : "---\nProbes:          []\n", out);
    for (size_t i = 0; i < probes->count; i++) {
        const mpd_pgo_probe *probe = &probes->items[i];
        print_yaml_text(out, "  - Function Name:   ", probe->name);
        print_yaml_text(out, "    Linkage Name:    ", probe->linkage_name);
        fprintf(out,
                "    CFG Hash:        0x%" PRIX64 "\n    Counter Offset:  0x%" PRIX64
                "\n    Num Counters:    %" PRIu64 "\n",
                probe->hash, probe->counter_offset, probe->counter_count);
        print_yaml_text(out, "    File:            ", probe->file);
        if (probe->line)
            fprintf(out, "    Line:            %" PRIu64 "\n", probe->line);
    }
    fputs("...\n", out);
}

static int print_names(FILE *out, const mpd_pgo_probes *probes) {
    const char **names = mpd_new_array(const char *, probes->count);
    if (!names)
        return fail_out_of_memory();
    for (size_t i = 0; i < probes->count; i++)
        names[i] = probes->items[i].name;
    size_t count = mpd_sort_unique(names, probes->count, sizeof *names, mpd_compare_text);
    for (size_t i = 0; i < count; i++) {
        print_escaped(out, names[i]);
        fputc('\n', out);
    }
    free(names);
    return EXIT_OK;
}

int print_probes(FILE *out, const char *path, probe_view view) {
    mpd_diagnostics diagnostics = console_diagnostics();
    mpd_pgo_probes *probes = NULL;
    mpd_error err;
    if (mpd_pgo_probes_open(&probes, path, &diagnostics, &err) != MPD_OK)
        return fail_with(&err);
    int status = EXIT_OK;
    if (view.as_yaml) {
        print_yaml(out, probes);
    } else {
        status = view.names ? print_names(out, probes) : EXIT_OK;
        if (view.section_size)
            fprintf(out, "Counters section size: 0x%" PRIx64 " bytes\n",
                    probes->counter_section_size);
        fprintf(out, "Found %zu functions\n", probes->count);
    }
    mpd_pgo_probes_free(probes);
    return status;
}
