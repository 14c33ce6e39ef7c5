/* Random post-ops that keep results telling: inside each step's domain and the output's range. */
#ifndef OPC_CHAIN_H
#define OPC_CHAIN_H

#include "conformance/cases/draft.h"

enum {
    OPC_NEAR_ONE = 1,  /* it is flat, or overflows, far from 1 */
    OPC_BELOW_ONE = 2, /* its domain is -1 to 1 */
    OPC_POSITIVE = 4,  /* its domain is above 0 */
    OPC_WHOLE = 8,     /* it tells only whole numbers apart */
};

typedef struct {
    const char *text; /* with typical parameters */
    unsigned needs;
    double size; /* of its results, or 0 if they are like its operands */
} opc_activation;

/* Every unary post-op, ended by a row of zeros. */
extern const opc_activation opc_activations[];

/* Sets the post-ops of a draft whose derived fields are up to date. It may change the fill. */
void opc_draw_chain(opc_draft *d);

bool opc_has_step(const opc_case *c, const char *name);

#endif
