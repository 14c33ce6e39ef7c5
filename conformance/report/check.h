/* One check's outcome: a line of results.jsonl. */
#ifndef OPC_CHECK_H
#define OPC_CHECK_H

#include <jansson.h>

#include "ref/core/judge.h"

typedef enum {
    OPC_PASS,
    OPC_FAIL,
    OPC_CRASH,
    OPC_TIMEOUT,
    OPC_ERROR,
    OPC_FLAKY,
    OPC_SKIP,
    OPC_OUTCOMES
} opc_outcome;

extern const char *const opc_outcome_names[OPC_OUTCOMES];

/* The strings are borrowed, and may hold any bytes. Those that do not apply are NULL. */
typedef struct {
    const char *id, *line, *device, *variant, *build;
    const char *kernel; /* its line, if the variant did not choose it */
    opc_outcome status;
    const char *cause;  /* in a few words: a fault's name, a signal's, an OpenCL error's */
    const char *reason; /* for all but a pass; it may have several lines */
    const char *sub_groups;
    char hash[17]; /* the start of the dense output's SHA-256; empty if there was no output */
    double max_ulp, budget_used;
    int64_t open;              /* elements that were not verified, since any value is right */
    bool weak;                 /* see opc_result_is_weak() */
    int map_width, map_height; /* as in opc_verdict; 0 if no element is wrong */
    uint64_t map[OPC_MAP_SIDE];
    double wrong_ulp;         /* as max_ulp, but of wrong elements alone; 0 if there is none */
    const char *wrong_inputs; /* see wrong_inputs.h */
    int rule; /* the baseline's rule that excuses it, from 1; or 0. Results do not keep it */
} opc_check;

/* Sets `status` to `wrong_ulp`, but `sub_groups`. A failure's reason is written into `reason`. */
void opc_check_set_verdict(opc_check *check, const opc_result *result, const void *dense,
                           const opc_verdict *verdict, opc_text *reason);

static inline bool opc_is_failure(opc_outcome status)
{
    return status != OPC_PASS && status != OPC_SKIP;
}

/* Whether dirty padding lies behind the wrong elements that give the check its cause. */
bool opc_also_dirties_padding(const opc_check *check);

/* The variant in a check's name: "direct", or with a kernel's line "generated:1f0c22ab". */
typedef struct {
    char text[128];
} opc_variant_label;

opc_variant_label opc_label_of(const char *variant, const char *kernel);

/* Whether a check of this op, or of any for NULL, can have this variant. */
bool opc_is_variant_name(const opc_op *op, const char *name);

/* A hash of a check's name that ignores letter case. NULL and "" are the same. Never 0. */
uint64_t opc_check_key(const char *id, const char *device, const char *variant, const char *build);

/* The key of a check's whole name, its kernel's line too, as if it had run on `device`. */
uint64_t opc_check_key_on(const opc_check *check, const char *device);

json_t *opc_check_to_json(const opc_check *check);

/* The check borrows the object's strings. */
opc_status opc_check_from_json(const json_t *object, opc_check *check);

/* Any status but OPC_OK stops the reader, which returns it. */
typedef opc_status (*opc_check_visitor)(void *context, const opc_check *check);

/* Turns lines of results.jsonl into checks. It forgives a last line that was cut short. */
typedef struct {
    opc_check_visitor visit;
    void *context;
    int64_t torn; /* the number of a line that was not JSON, or 0 */
} opc_check_reader;

/* An opc_line_visitor, whose context is an opc_check_reader. */
opc_status opc_check_read_line(void *reader, char *line, int64_t number);

#endif
