/* Finds the failures that one kind of argument to one function explains, in whatever op. */
#ifndef OPC_BLAME_H
#define OPC_BLAME_H

#include "conformance/report/grouping.h"

typedef struct {
    uint64_t functions; /* a bit for one primitive, or for both sin and cos */
    opc_input_kind kind;
} opc_blame;

/* Moves such failures to the front, and counts them. */
int opc_blame_function(opc_suspect *suspects, int count, opc_blame *blame);

void opc_text_add_functions(opc_text *text, const opc_blame *blame, const char *separator);

#endif
