/* The parts of the benchdnn importer: a problem and one value of each option make a case. */
#ifndef OPC_BENCHDNN_H
#define OPC_BENCHDNN_H

#include "ref/core/case.h"

typedef struct {
    bool conv;                   /* or else resampling */
    opc_shape src, weights, dst; /* of the forward direction */
    int64_t groups;
    opc_shape stride, dilation, pad, pad_end; /* as a case line has them */
    bool crops; /* its sizes need a negative pad, which no case line has */
} opc_problem;

/* Reads a descriptor such as mb1ic3ih8oc4kh3n"name", and deduces what it leaves out. */
opc_status opc_problem_parse(const char *descriptor, opc_problem *problem);

typedef enum {
    OPC_KNOB_DIR,
    OPC_KNOB_DT,
    OPC_KNOB_CFG,
    OPC_KNOB_SDT,
    OPC_KNOB_DDT,
    OPC_KNOB_BIA_DT,
    OPC_KNOB_TAG,
    OPC_KNOB_STAG,
    OPC_KNOB_WTAG,
    OPC_KNOB_DTAG,
    OPC_KNOB_ALG,
    OPC_KNOB_MB,
    OPC_KNOB_SCALES,
    OPC_KNOB_ZERO_POINTS,
    OPC_KNOB_POST_OPS,
    /* Only the defaults of these can be expressed. */
    OPC_KNOB_FPMATH,
    OPC_KNOB_ACC_MODE,
    OPC_KNOB_ROUNDING_MODE,
    OPC_KNOB_DROPOUT,
    OPC_KNOB_OSCALE,
    OPC_KNOB_STRIDES,
    OPC_KNOBS
} opc_knob;

/*
 * `values` are lower case, empty for a default, and are cut up. If the case cannot be expressed,
 * `culprit` is the option to blame, or OPC_KNOBS for the problem itself.
 */
opc_status opc_problem_case(const opc_problem *problem, char *const values[OPC_KNOBS], opc_case *c,
                            opc_knob *culprit);

/* Each adds steps to `steps`, with a comma before every one, and cuts up `value`. */
opc_status opc_translate_post_ops(char *value, int rank, opc_text *steps);
opc_status opc_translate_scales(char *value, opc_text *first_steps, opc_text *last_steps);
opc_status opc_translate_zero_points(char *value, int64_t *src_zero, opc_text *last_steps);

/* Whether `word` is one of `words`, which are joined by spaces. */
bool opc_is_one_of(const char *word, const char *words);

#endif
