/*
 * A case's twins: the same op and shapes, with fills that are sharp where its own may not be. The
 * interval of a long sum hides a lost term, a narrow accumulator or cut factors, and values from -1
 * to 1 reach no edge of a conversion or an activation.
 */
#ifndef OPC_TWINS_H
#define OPC_TWINS_H

#include "ref/core/case.h"

#define OPC_MAX_TWINS 6

typedef enum {
    OPC_ANY_OUTPUT,  /* a twin may drop post-ops and widen dst_type */
    OPC_SAME_OUTPUT, /* for a user's function or program: only `fill` and `seed` change */
} opc_twin_mode;

/* Returns the number of twins. None is `c` itself, and no two are the same. */
int opc_twins_of(const opc_case *c, opc_twin_mode mode, opc_case twins[OPC_MAX_TWINS]);

#endif
