/* Joins the results of shards, or of devices, into one run. */
#ifndef OPC_MERGE_H
#define OPC_MERGE_H

#include "conformance/report/recorder.h"

/*
 * Reports on the folders as one run, and gives that run's exit status. Refuses, by name and before
 * it writes anything, shards that are missing, repeated, incomplete or of another run.
 */
opc_status opc_merge(char *const *dirs, int count, const opc_recorder_options *options,
                     int *exit_status);

#endif
