/* The parts of the benchdnn importer: a problem and one value of each option make a case. */
#ifndef OPC_BENCHDNN_H
#define OPC_BENCHDNN_H

#include "ref/core/case.h"

/* benchdnn calls the code for one op a driver. */
typedef enum {
    OPC_DRIVER_CONV,
    OPC_DRIVER_RESAMPLING,
    OPC_DRIVER_DECONV,
    OPC_DRIVER_POOL,
    OPC_DRIVER_MATMUL,
    OPC_DRIVER_SOFTMAX,
    OPC_DRIVER_UNSTATED, /* each problem's form tells, and that of a deconv reads as a conv */
} opc_benchdnn_driver;

extern const char *const opc_benchdnn_drivers[OPC_DRIVER_UNSTATED];

typedef struct {
    opc_benchdnn_driver driver;
    opc_shape src, weights, dst; /* of the forward direction */
    int64_t groups;
    opc_shape kernel, stride, dilation, pad, pad_end, output_pad; /* as a case line has them */
    const char *inexpressible;                                    /* why, or NULL */
} opc_problem;

/* Reads a descriptor such as mb1ic3ih8oc4kh3n"name" or 4x8:8x2, and deduces what it leaves out. */
opc_status opc_problem_parse(const char *descriptor, opc_benchdnn_driver driver,
                             opc_problem *problem);

/* The step's scope for an operand that varies along the axes of `mask`; NULL if there is none. */
const char *opc_scope_of_mask(const opc_problem *problem, int64_t mask);

typedef enum {
    OPC_KNOB_DIR,
    OPC_KNOB_DT,
    OPC_KNOB_CFG,
    OPC_KNOB_SDT,
    OPC_KNOB_DDT,
    OPC_KNOB_BIA_DT,
    OPC_KNOB_BIA_MASK,
    OPC_KNOB_TAG,
    OPC_KNOB_STAG,
    OPC_KNOB_WTAG,
    OPC_KNOB_DTAG,
    OPC_KNOB_ALG,
    OPC_KNOB_AXIS,
    OPC_KNOB_MB,
    OPC_KNOB_SCALES,
    OPC_KNOB_ZERO_POINTS,
    OPC_KNOB_POST_OPS,
    OPC_KNOB_FPMATH,
    OPC_KNOB_ACC_MODE,
    /* Only the defaults of these can be expressed. */
    OPC_KNOB_ROUNDING_MODE,
    OPC_KNOB_DROPOUT,
    OPC_KNOB_OSCALE,
    OPC_KNOB_STRIDES,
    OPC_KNOB_ENCODING,
    OPC_KNOB_GROUPED,
    OPC_KNOB_REDUCTIONS,
    OPC_KNOBS
} opc_knob;

/*
 * `values` are lower case, empty for a default, and are cut up. If the case cannot be expressed,
 * `culprit` is the option to blame, or OPC_KNOBS for the problem itself.
 */
opc_status opc_problem_case(const opc_problem *problem, char *const values[OPC_KNOBS], opc_case *c,
                            opc_knob *culprit);

/* Each adds steps to `steps`, with a comma before every one, and cuts up `value`. */
opc_status opc_translate_post_ops(char *value, const opc_problem *problem, opc_text *steps);
opc_status opc_translate_scales(char *value, opc_text *first_steps, opc_text *last_steps);
opc_status opc_translate_zero_points(char *value, int64_t *src_zero, opc_text *last_steps);

/* Whether `word` is one of `words`, which are joined by spaces. */
bool opc_is_one_of(const char *word, const char *words);

#endif
