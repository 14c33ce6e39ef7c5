/* Takes a run's checks as they end, and gives them to the terminal, to TAP and to a folder. */
#ifndef OPC_RECORDER_H
#define OPC_RECORDER_H

#include "conformance/report/check.h"

enum {
    OPC_EXIT_PASS = 0,
    OPC_EXIT_FAIL = 1,
    OPC_EXIT_USAGE = 2,
    OPC_EXIT_UNTESTED = 77,
    OPC_EXIT_BISECT_SKIP = 125
};

/* What is being run. The recorder adds the format, version, host and times to make run.json. */
typedef struct {
    char *const *command; /* ended by NULL */
    uint64_t seed;
    const char *level;     /* NULL if the cases come from elsewhere */
    bool filtered;         /* by op, filter, variant or build; a shard is not a filter */
    int shard, shards;     /* 1 of 1 for a whole run */
    const char *selection; /* a hash of all cases and builds, the same for every shard of a run */
    const char *build_options, *kernel_dir, *golden; /* NULL unless given */
    double minutes;                                  /* of a soak, or 0 */
    double timeout;                                  /* --timeout, or 0 */
    bool driver_missing; /* OpenCL devices were wanted and none was found: the run cannot pass */
    /*
     * An array: opc_cl_describe()'s objects, with "icd" added if --icd named the driver, and for
     * the others "name" and "type": "host". Names are unique, and are the checks' `device`.
     */
    json_t *devices;
    /* An array of {"icd", "reason"}: drivers that crashed or hung when asked for devices. Any fails
     * the run. */
    json_t *broken_drivers;
    json_t *named_devices; /* an array of the values of --device and --icd, or NULL */
    int64_t checks; /* planned for this shard, those before a resume among them; 0 in a soak */
} opc_run_info;

typedef struct {
    const char *out;                 /* the results folder, or NULL */
    const char *baseline;            /* see baseline.h; or NULL */
    const char *overridden_baseline; /* an earlier --baseline that it replaced, or NULL */
    bool resume, overwrite, tap;
    bool gtest; /* what is printed lies between the lines of GoogleTest's protocol */
} opc_recorder_options;

typedef struct opc_recorder opc_recorder;

/* Refuses a folder that holds anything, unless resuming or overwriting; and resuming another run.
 */
opc_status opc_recorder_open(const opc_run_info *run, const opc_recorder_options *options,
                             opc_recorder **out);

/* The same for a run.json that exists already, such as a merged one. It takes over `run`. */
opc_status opc_recorder_open_json(json_t *run, const opc_recorder_options *options,
                                  opc_recorder **out);

/* Whether the run being resumed has this check already. */
bool opc_recorder_has(const opc_recorder *recorder, const opc_check *check);

/* Fails if the check cannot be stored, as on a full disk. The folder stays readable. */
opc_status opc_recorder_add(opc_recorder *recorder, const opc_case *c, const opc_check *check);

/* An opc_check_visitor, whose context is a recorder: the same for a check read from a file. */
opc_status opc_recorder_add_stored(void *recorder, const opc_check *check);

/* Whether a check so far fails the run, the baseline considered. */
bool opc_recorder_failing(const opc_recorder *recorder);

/* The checks so far, and what else is amiss. */
typedef struct {
    int64_t ran, skipped;
    int64_t faults;   /* checks that fail the run, and rules that are stale so far */
    bool lost_device; /* a driver is broken, or a device of the baseline has vanished */
} opc_progress;

opc_progress opc_recorder_progress(const opc_recorder *recorder);

/* As the report will have them, but for those that a rule excuses. */
struct opc_findings;
opc_status opc_recorder_findings(const opc_recorder *recorder, struct opc_findings *findings);

/* A line of news, such as a soak's next seed, that does not disturb the progress bar or TAP. */
void opc_recorder_say(opc_recorder *recorder, const char *format, ...) OPC_PRINTF(2, 3);

/*
 * Writes the reports, prints the summary with the table of op by device last, frees the recorder
 * and returns the exit status. A run that is not `complete` never passes.
 */
int opc_recorder_close(opc_recorder *recorder, bool complete);

/* Frees the recorder, and prints and writes nothing more. */
void opc_recorder_abandon(opc_recorder *recorder);

#endif
