/* Makes a case smaller and plainer, knowing only the kinds of its keys. */
#ifndef OPC_SHRINK_H
#define OPC_SHRINK_H

#include "ref/core/case.h"

typedef enum {
    OPC_KEEP_LOOKING, /* it does not fail in the same way */
    OPC_TAKE,
    OPC_GIVE_UP,
    OPC_UNFIT, /* the kernel does not take it, so sizes near its own are tried instead */
} opc_choice;

/* Hears of each valid candidate at most once, and takes it if it still fails. */
typedef opc_choice (*opc_shrink_test)(void *context, const opc_case *candidate);

/* Leaves in `c` the last candidate taken. Returns false if the test gave up. */
bool opc_shrink(opc_case *c, opc_shrink_test test, void *context);

#endif
