/* A case's keys as JSON, for readers that should not have to parse a case line. */
#ifndef OPC_PARAMS_H
#define OPC_PARAMS_H

#include "ref/core/case.h"

/* Holds the `params` of any case. */
#define OPC_PARAMS_ROOM 16384

/* A manifest's `params`: an object on one line. */
void opc_text_add_params(opc_text *text, const opc_case *c);

#endif
