/* For range.c: the limits that the OpenCL C specification sets under -cl-fast-relaxed-math. */
#ifndef OPC_RELAXED_H
#define OPC_RELAXED_H

#include "ref/core/range.h"

/* What f(x) may be, if its true results are `y`. */
opc_range opc_relaxed_function(opc_primitive f, opc_range x, opc_range y, const opc_model *model);

/* What x f y may be, if it could be `usual` without the option. */
opc_range opc_relaxed_operation(opc_primitive f, opc_range x, opc_range y, opc_range usual,
                                const opc_model *model);

#endif
