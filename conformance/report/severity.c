#include "conformance/report/severity.h"

#include <math.h>

#include "conformance/report/escape.h"

static uint8_t level_of(double ulp)
{
    return (uint8_t)(1 + ceil(4 * log2(fmin(fmax(ulp, 1), 0x1p60))));
}

/* Of the text as results store it. */
static uint32_t hash_of(const char *cause)
{
    json_t *stored = opc_json_text(cause);
    uint64_t hash = stored ? opc_check_key(json_string_value(stored), NULL, NULL, NULL) | 1 : 0;
    json_decref(stored);
    return (uint32_t)hash;
}

opc_severity opc_severity_of(const opc_check *check)
{
    return (opc_severity){
        .cause = check->cause ? hash_of(check->cause) : 0,
        .max_ulp = level_of(check->max_ulp),
        .wrong_ulp = check->wrong_ulp > 0 ? level_of(check->wrong_ulp) : 0,
        .dirties_padding = opc_also_dirties_padding(check),
    };
}

const char *opc_worsening(opc_severity before, const opc_check *check)
{
    if (!opc_is_failure(check->status) || !before.max_ulp)
        return NULL;
    opc_severity now = opc_severity_of(check);
    if (before.cause && (now.cause != before.cause || now.dirties_padding > before.dirties_padding))
        return "another cause";
    /* max_ulp also counts right elements, and overlooks a NaN. Release 1.0 recorded only that. */
    int growth = before.wrong_ulp && now.wrong_ulp ? now.wrong_ulp - before.wrong_ulp
                                                   : now.max_ulp - before.max_ulp;
    return growth >= level_of(OPC_MUCH_LARGER) ? "a much larger error" : NULL;
}
