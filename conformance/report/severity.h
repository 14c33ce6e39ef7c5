/* How a check failed, in few enough bytes to keep for every check of an earlier run. */
#ifndef OPC_SEVERITY_H
#define OPC_SEVERITY_H

#include "conformance/report/check.h"

/* An error that has grown by more than this factor is taken to be another fault. */
#define OPC_MUCH_LARGER 16

/* A zeroed one knows nothing, and nothing is worse than it. */
typedef struct __attribute__((packed)) {
    uint32_t cause;             /* a hash, or 0 */
    uint8_t max_ulp, wrong_ulp; /* on a logarithmic scale from 1, or 0 */
    bool dirties_padding;
} opc_severity;

opc_severity opc_severity_of(const opc_check *check);

/* For a check that has the status it had: "another cause", "a much larger error" or NULL. */
const char *opc_worsening(opc_severity before, const opc_check *check);

/* The error of a failure's wrong elements, as far as its results tell. */
static inline double opc_error_of(const opc_check *check)
{
    return check->wrong_ulp > 0 ? check->wrong_ulp : check->max_ulp;
}

#endif
