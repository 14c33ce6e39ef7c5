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
    OPC_SAME_OUTPUT, /* for a user's function or program: only `fill` changes */
    OPC_FEWEST,      /* as the first, for a level, whose other cases try the other fills */
} opc_twin_mode;

/* A sum of signs has weights, though to the fills it is no sum. */
static inline bool opc_case_sums(const opc_case *c)
{
    return c->sums || c->sparse.input >= 0;
}

/* Returns the number of twins. None is `c` itself, and no two are the same. */
int opc_twins_of(const opc_case *c, opc_twin_mode mode, opc_case twins[OPC_MAX_TWINS]);

#endif
