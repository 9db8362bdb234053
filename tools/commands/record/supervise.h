/* Waits for the program, passes signals on to it, and writes snapshots meanwhile. */
#ifndef MPDATA_TOOLS_RECORD_SUPERVISE_H
#define MPDATA_TOOLS_RECORD_SUPERVISE_H

#include "tools/commands/record/program.h"
#include "tools/commands/record/result.h"

/* Returns the program's status, as from wait. */
int supervise(const record_settings *settings, mpd_session *session, run_facts *facts,
              const started_program *program);

#endif
