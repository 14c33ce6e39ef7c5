/* Counter-based random bits: each depends on its seed, stream and position alone. */
#ifndef OPC_RANDOM_H
#define OPC_RANDOM_H

#include <Random123/philox.h>
#include <stdint.h>

typedef philox4x64_ctr_t opc_random_block; /* .v[0] to .v[3] */

static inline opc_random_block opc_random(uint64_t seed, uint64_t stream, uint64_t position)
{
    philox4x64_ctr_t counter = {{position, 0, 0, 0}};
    philox4x64_key_t key = {{seed, stream}};
    return philox4x64(counter, key);
}

/* Uses up some of `bits` for a number from 0 to count - 1. */
static inline int64_t opc_take(uint64_t *bits, int64_t count)
{
    int64_t value = (int64_t)(*bits % (uint64_t)count);
    *bits /= (uint64_t)count;
    return value;
}

/* A count with its reciprocal, so that a loop need not divide. */
typedef struct {
    uint64_t count, reciprocal;
} opc_divisor;

static inline opc_divisor opc_divisor_of(int64_t count)
{
    return (opc_divisor){(uint64_t)count, UINT64_MAX / (uint64_t)count};
}

/* The same as opc_take(). The reciprocal's quotient is right, or one short. */
static inline int64_t opc_take_by(uint64_t *bits, opc_divisor by)
{
    uint64_t quotient;
    mulhilo64(*bits, by.reciprocal, &quotient);
    quotient += *bits - quotient * by.count >= by.count;
    int64_t value = (int64_t)(*bits - quotient * by.count);
    *bits = quotient;
    return value;
}

#endif
