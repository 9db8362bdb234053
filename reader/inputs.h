/* What every merge does with its list of inputs, whatever they hold. */
#ifndef MPD_READER_INPUTS_H
#define MPD_READER_INPUTS_H

#include <mpdata/read.h>

/* Refuses a request that no content could make right. */
mpd_status mpd_check_inputs(const mpd_input *inputs, size_t count, mpd_failure_mode mode,
                            mpd_error *err);

/* Completes a caller's options, and checks them and the inputs. */
mpd_status mpd_take_read_options(mpd_read_options *options, const mpd_read_options *given,
                                 const mpd_input *inputs, size_t count, mpd_error *err);

/* Reports the bad inputs in their order, and fails if the mode says so. `failures` has NULL for
 * each input that was not bad. */
mpd_status mpd_judge_failures(mpd_error *const *failures, size_t count, bool is_any_used,
                              mpd_failure_mode mode, const mpd_diagnostics *diagnostics,
                              mpd_error *err);

#endif
