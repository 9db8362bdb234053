#include "tools/view/losses.h"

#include "base/arithmetic.h"
#include "tools/text/units.h"
#include "tools/view/debug_frames.h"

#include <string.h>

static int widest_label(const loss_report *report) {
    size_t width = 0;
    for (size_t cause = 0; cause < report->cause_count; cause++)
        width = MPD_MAX(width, strlen(report->labels[cause]));
    return (int)width;
}

int print_loss_table(FILE *stream, const loss_report *report, uint32_t limit) {
    static const char layout[] = "%10s %9s  %-*s  ";
    loss_row row;
    if (!report->get(report->source, 0, &row))
        return EXIT_OK;
    int width = widest_label(report);
    fprintf(stream, layout, "COLD LOST", "CONTEXTS", width, "CAUSE");
    fprintf(stream, "%s\n", report->place_heading);
    int status = EXIT_OK;
    size_t left_out = 0;
    for (size_t i = 0; status == EXIT_OK && report->get(report->source, i, &row); i++) {
        if (limit && i >= limit) {
            left_out++;
            continue;
        }
        fprintf(stream, layout, human_bytes(row.bytes).text, human_count(row.contexts).text, width,
                report->labels[row.cause]);
        status = report->print_place(stream, report->source, i);
        fputc('\n', stream);
    }
    end_table(stream, left_out);
    return status;
}

void print_loss_shares(FILE *stream, const loss_report *report, const char *label,
                       const uint64_t *lost, uint64_t hinted_bytes, uint64_t cold_bytes) {
    print_share(stream, 2, label, cold_bytes - hinted_bytes, cold_bytes);
    for (size_t cause = 0; cause < report->cause_count; cause++) {
        if (lost[cause])
            print_share(stream, 4, report->labels[cause], lost[cause], cold_bytes);
    }
}

void end_table(FILE *stream, size_t left_out) {
    if (left_out)
        fprintf(stream, "... and %s more\n", human_count(left_out).text);
    fputc('\n', stream);
}

bool reaches_percent(uint64_t part, uint64_t whole, float percent) {
    float share = whole ? (float)((long double)part * 100 / whole) : 0;
    return share >= percent && (percent < 100 || part >= whole);
}
