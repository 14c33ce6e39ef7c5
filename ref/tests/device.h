/*
 * A simulated OpenCL device that takes every liberty the specification gives. It shares no
 * arithmetic with the references: it uses the host's f32 unit, and libm in long double.
 */
#ifndef OPC_TEST_DEVICE_H
#define OPC_TEST_DEVICE_H

#include "ref/tests/draw.h"

typedef enum { FORWARD, BACKWARD, PAIRWISE, FOUR_LANES, ORDERS } sum_order;

typedef struct {
    opc_model model;
    sum_order order;
    bool fuses;      /* an addition takes the unrounded product before it */
    bool textbook;   /* activations use the textbook formula */
    bool skips_pads; /* padded taps are left out, and not multiplied by zero */
    bool precise;    /* built-ins and division round correctly */
    bool tf32;       /* illegal: sources and weights keep 11 bits */
    double loses;    /* illegal unless 0: each sum drops the term at this share of its length */
    bool nan_wins;   /* in a minimum or maximum; device_run() sets it by the case */
    bool halves;    /* sum_of() rounds to f16; device_run() sets it by the case, or it is illegal */
    dice luck;      /* whether to flush a subnormal, and which way a built-in errs */
    uint64_t trace; /* a hash of every operand and every sum so far */
} device;

/* An f32, which remembers its factors if it is a product. */
typedef struct {
    float value, a, b;
    bool product;
} number;

static inline number plain(float value)
{
    return (number){.value = value};
}

float maybe_flushed(device *d, float x);
float from_integer(device *d, double x);
number plus(device *d, number x, number y);
number times(device *d, number x, number y);
number minus(device *d, number x, number y);
number over(device *d, number x, number y);
number power(device *d, number x, number y);
number least(device *d, number x, number y);
number most(device *d, number x, number y);

/* One of `builtins`, with any error that it is allowed. */
number call(device *d, const char *name, number x);

/* `name` is eq, ne, lt, le, gt or ge. */
number compared(device *d, const char *name, number x, number y);

/* The f32 furthest from `exact` toward `side`, 1 or -1, that is within `ulps` of it. */
float furthest(long double exact, double ulps, int side);

typedef struct {
    const char *name;
    long double (*exact)(long double);
    double full_ulps, embedded_ulps;
} builtin;

extern const builtin builtins[];
extern const int builtin_count;

/* Any step but `narrow`. */
number device_step(device *d, const opc_post *step, bool away, number x, number t);

/* The longest sum. Arrays of this size must be static. */
#define MAX_TERMS (5 << 19)

/* A term or partial sum as the device holds it: rounded to f16 if it sums in `halves`. */
number accumulated(device *d, number x);

/* A factor, rounded or cut as the case's `precision` allows. */
float cut_factor(device *d, const opc_case *c, float x);

/* The same, or as `tf32` does. load() does this to sources and weights. */
float cut_operand(device *d, const opc_case *c, float x);

/* In the device's order. */
number sum_of(device *d, const number *terms, int count);
number load(device *d, const solved *s, int input, int64_t index);

/* One output before its post-ops. An op that only copies needs none. */
typedef number simulated_kernel(device *d, const solved *s, const int64_t *at);
extern simulated_kernel *simulated_kernels[OPC_OPS];

#define SIMULATES(op, kernel)                                    \
    __attribute__((constructor)) static void simulate_##op(void) \
    {                                                            \
        simulated_kernels[OPC_OP_##op] = kernel;                 \
    }

/* Takes the liberties that the case's keys give. device_run() starts with this. */
void device_start(device *d, const opc_case *c);

/* The output at dense position `index`, if the op gave `value`: an s32 in an `integer` case. */
double device_finish(device *d, const solved *s, double value, int64_t index);

/* Writes the dense output. */
void device_run(device *d, const solved *s, void *output);

#endif
