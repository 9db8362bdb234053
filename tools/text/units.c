#include "tools/text/units.h"

#include <inttypes.h>
#include <stdio.h>

/* Three significant digits. */
static short_text with_unit(double value, const char *unit) {
    short_text out;
    int decimals = (value < 99.95) + (value < 9.995);
    snprintf(out.text, sizeof out.text, "%.*f %s", decimals, value, unit);
    return out;
}

short_text human_bytes(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024) {
        short_text out;
        snprintf(out.text, sizeof out.text, "%" PRIu64 " B", bytes);
        return out;
    }
    double value = (double)bytes / 1024;
    size_t unit = 0;
    for (; value >= 1023.5; unit++)
        value /= 1024;
    return with_unit(value, units[unit]);
}

short_text human_count(uint64_t count) {
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    short_text out;
    char *next = out.text;
    for (int i = 0; i < size; i++) {
        if (i > 0 && (size - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    *next = '\0';
    return out;
}

short_text human_duration(double milliseconds) {
    short_text out = {"-"};
    if (milliseconds < 999.5)
        snprintf(out.text, sizeof out.text, "%.3g ms", milliseconds);
    else if (milliseconds < 9999500)
        out = with_unit(milliseconds / 1000, "s");
    else if (milliseconds < 1e20)
        snprintf(out.text, sizeof out.text, "%.3g h", milliseconds / 3600000);
    return out;
}

short_text human_percent(uint64_t part, uint64_t whole) {
    short_text out;
    snprintf(out.text, sizeof out.text, "%.1f%%", whole ? 100.0 * (double)part / (double)whole : 0);
    return out;
}

short_text human_change(uint64_t before, uint64_t after, short_text (*unit)(uint64_t)) {
    short_text result = {"0"};
    if (before != after)
        snprintf(result.text, sizeof result.text, "%c%.30s", after > before ? '+' : '-',
                 unit(after > before ? after - before : before - after).text);
    return result;
}
