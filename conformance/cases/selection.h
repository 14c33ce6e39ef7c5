/* The cases that a command line names. They wait in a temporary file, so memory stays flat. */
#ifndef OPC_SELECTION_H
#define OPC_SELECTION_H

#include <jansson.h>
#include <stdio.h>

#include "conformance/cases/level.h"
#include "conformance/cases/patterns.h"
#include "datasets/source.h"

#define OPC_DEFAULT_SEED 1

/* About a minute of the SIMD reference on two cores, and days of a plain kernel on a small GPU. */
#define OPC_DEFAULT_WORK 1e12

/* A zeroed one, given to opc_selection_argp, gets the defaults. */
typedef struct {
    char *const *lines;
    int line_count;
    const char *case_file, *benchdnn, *benchdnn_driver, *network;
    const char *golden;    /* with `lines`, only those of its cases */
    bool skip_unsupported; /* benchdnn problems that no case expresses are named, and left out */
    const json_t *offer;   /* a program's own cases */
    const char *level;
    const char *overridden_level; /* an earlier --level that `level` replaced, or NULL */
    bool by_default;              /* no source was named, and `level` is "smoke" */
    bool twins;       /* given cases get their twins too, as levels and networks always do */
    bool no_twins;    /* none get them, for timing */
    bool same_output; /* twins keep post-ops and dst_type, for a user's program */
    int kernels; /* generated ones: for the given cases if there are any, or else on their own */
    const char *kernel_line; /* a generated one gets a few cases in place of the default level */
    uint64_t seed;
    bool seed_given;
    unsigned ops; /* a bit for each op's index, or 0 for all */
    const char *filter;
    opc_patterns excluded, excluded_checks; /* the second is for the caller to apply */
    int shard, shards;
    double max_memory; /* bytes. A larger case is refused, unless it comes from a level */
    double max_work;   /* the same for opc_case_work() */
} opc_selector;

/* Whether any cases come from elsewhere than a level. */
static inline bool opc_has_given_cases(const opc_selector *s)
{
    return s->line_count || s->case_file || s->benchdnn || s->network || s->golden;
}

typedef struct {
    FILE *spool;
    int64_t count; /* without the cases that are there for one kernel alone */
    int64_t bytes; /* of the spool */
    char hash[17]; /* of the cases and samples before sharding */
} opc_selection;

/* Reads and checks every case, drops repeats, and refuses a selection that is empty before
 * sharding. */
opc_status opc_select(const opc_selector *selector, opc_selection *selection);

/* One round of a soak, narrowed as the selector says. It may be empty. */
opc_status opc_select_random(const opc_selector *selector, uint64_t seed, int count,
                             opc_selection *selection);

/* One op's cases of a selection. The part must be released either way. */
opc_status opc_select_op(const opc_selection *whole, const opc_op *op, opc_selection *part);

/* Unlike tmpfile(), it heeds TMPDIR. */
opc_status opc_temporary_file(FILE **spool);

/* Refuses a case that needs more than `max_memory` bytes. */
opc_status opc_check_memory(const opc_case *c, double max_memory);
opc_status opc_check_work(const opc_case *c, double max_work);

void opc_selection_release(opc_selection *selection);

/* Passes on, in order, every case that is not there for one kernel alone. It may be called again.
 */
opc_status opc_selection_each(const opc_selection *selection, opc_case_visitor visit,
                              void *context);

/* Reads the case that starts at `offset` of the spool, and moves `offset` to the next. */
opc_status opc_selection_read(const opc_selection *selection, int64_t *offset, opc_case *c,
                              opc_sample *sample);

/* The first offset, from this one on, at which a case starts or the spool ends. */
int64_t opc_selection_align(const opc_selection *selection, int64_t offset);

#endif
