/* One word of a known-fault rule, such as type=f16,bf16 or variant!=direct or terms>=4096. */
#ifndef OPC_CONDITION_H
#define OPC_CONDITION_H

#include "conformance/report/check.h"

typedef enum { OPC_IS, OPC_IS_NOT, OPC_AT_LEAST, OPC_AT_MOST } opc_relation;

/* The strings are borrowed. `values` are alternatives, with commas between them. */
typedef struct {
    const char *name, *values;
    opc_relation relation;
} opc_condition;

/* A check, with its case and its device's description. */
typedef struct {
    const json_t *device;
    const opc_case *c;
    const opc_check *check;
} opc_occurrence;

/* Refuses an unknown name, and a value that no check can have. */
opc_status opc_condition_check(const opc_condition *condition);

bool opc_condition_holds(const opc_condition *condition, const opc_occurrence *occurrence);

/* Whether it is about the way in which a check fails, and not about the check. */
bool opc_is_about_symptom(const opc_condition *condition);

/* Whether one of the alternatives is this word, in any letter case. */
bool opc_is_among(const char *values, const char *word);

/* Whether the words are the first of the device's "PLATFORM DRIVER_VERSION". */
bool opc_names_driver(const char *words, const json_t *device);

#endif
