/* What the files of the public functions share. The caller has set the floating-point mode. */
#ifndef OPC_API_H
#define OPC_API_H

#include "ref/core/judge.h"

/* opc_reference(), which leaves the inputs for the caller to release, whatever the status. */
opc_status opc_api_compute(const opc_case *c, const void *const *given, opc_profile profile,
                           opc_inputs *inputs, opc_result **out);

/* opc_judge(). `outside` is NULL, or a verdict on guards and inputs. */
opc_status opc_api_judge(const opc_result *result, const void *packed, const opc_verdict *outside);

#endif
