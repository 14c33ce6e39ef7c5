/* The weighted sums of softmax and attention on the simulated device. */
#ifndef OPC_SOFTMAX_DEVICE_H
#define OPC_SOFTMAX_DEVICE_H

#include "ref/tests/device.h"

/* The sums of exp(score - largest), and of these times `values`, unless that is NULL. */
typedef struct {
    number largest, weights, sum;
} weighed;

/* In two passes, or online: in blocks, whose results are rescaled to each new maximum. */
weighed weigh_on(device *d, const opc_case *c, const number *scores, const number *values,
                 int count);

number weight_on(device *d, number score, number largest);

#endif
