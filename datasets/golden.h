/* Golden datasets, in the format of docs/golden.md. Errors name the file. */
#ifndef OPC_GOLDEN_H
#define OPC_GOLDEN_H

#include "datasets/source.h"
#include "ref/core/reference.h"

/* By opc_profile, ended by NULL. */
extern const char *const opc_profile_names[];

/*
 * Rules of judging are numbered, so that a dataset outlives a correction of them. 1 are those of
 * release 1.0, whose manifests name none.
 */
#define OPC_RULES 2

/* What a dataset's intervals allow. */
typedef struct {
    opc_profile profile;
    int rules;
} opc_judging;

static inline opc_model opc_judging_model(opc_judging judging)
{
    opc_model model = opc_profile_model(judging.profile);
    model.first_rules = judging.rules == 1;
    return model;
}

/* Reads the manifest, checks each file's hash, and passes on each case. */
opc_status opc_golden_cases(const char *dir, opc_case_visitor visit, void *context);

opc_status opc_golden_judging(const char *dir, opc_judging *judging);

/* The inputs that the dataset stores for a case, for opc_inputs_release(). */
opc_status opc_golden_inputs(const char *dir, const opc_case *c, opc_inputs *inputs);

/* The expected values and intervals that it stores, for opc_result_free(). */
opc_status opc_golden_result(const char *dir, const opc_case *c, opc_judging judging,
                             opc_result **out);

/* Computes a case again. OPC_WRONG if the dataset stores anything else. `weak` is as
 * opc_result_is_weak(). */
opc_status opc_golden_verify(const char *dir, const opc_case *c, opc_judging judging,
                             const opc_tier *tier, bool *weak);

/* Bytes that a dataset takes. Which cases need `lo` and `hi` shows only once they are computed. */
typedef struct {
    double least, most;
    double manifest; /* its part of each */
} opc_golden_size;

/* A visit that adds each case to an opc_golden_size. Refuses more cases than a manifest holds. */
opc_status opc_golden_measure(void *size, const opc_case *c);

typedef struct opc_golden_writer opc_golden_writer;

/* `dir` must be new, empty, or hold only what an interrupted writer left. */
opc_status opc_golden_create(const char *dir, opc_judging judging, const opc_tier *tier,
                             opc_golden_writer **out);
opc_status opc_golden_add(opc_golden_writer *writer, const opc_case *c, bool *weak);

/* Makes the folder a dataset, by giving it its manifest. */
opc_status opc_golden_finish(opc_golden_writer *writer);
void opc_golden_writer_free(opc_golden_writer *writer);

#endif
