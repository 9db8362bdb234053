/* Reads from .eh_frame how to step from a function to its caller. Only three registers matter: the
 * program counter, the stack pointer and the frame pointer. */
#ifndef MPD_RECORDER_FRAME_INFO_H
#define MPD_RECORDER_FRAME_INFO_H

#include <stdint.h>

/* Where the caller's stack pointer is, which DWARF calls the canonical frame address (CFA). */
typedef enum mpd_step_kind {
    MPD_STEP_UNREAD,    /* no rule is cached */
    MPD_STEP_FROM_SP,   /* at an offset from the stack pointer */
    MPD_STEP_FROM_FP,   /* at an offset from the frame pointer */
    MPD_STEP_REALIGNED, /* saved at an offset from the frame pointer, which points to its old value
                         */
    MPD_STEP_SIGNAL,    /* in the state that the kernel saved for a signal handler */
    MPD_STEP_ROOT,      /* there is no caller */
    MPD_STEP_UNKNOWN
} mpd_step_kind;

typedef struct mpd_step {
    mpd_step_kind kind;
    int32_t cfa_offset;
    /* From the CFA down to the saved registers. The frame pointer's is 0 if it is unchanged. */
    int32_t return_offset, fp_offset;
} mpd_step;

/* `index` is the module's .eh_frame_hdr, or NULL. */
mpd_step mpd_read_step(const uint8_t *index, uintptr_t address);

#endif
