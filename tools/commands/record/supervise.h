/* Waits for the program, passes signals on to it, and writes snapshots meanwhile. */
#ifndef MPDATA_TOOLS_RECORD_SUPERVISE_H
#define MPDATA_TOOLS_RECORD_SUPERVISE_H

#include "tools/commands/record/result.h"

/* `signals` is the signalfd from start_program. Returns the program's status, as from wait. */
int supervise(const record_settings *settings, mpd_session *session, run_facts *facts,
              pid_t program, int signals);

#endif
