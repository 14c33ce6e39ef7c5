/* Errors and the arithmetic helpers that every part uses. */
#ifndef OPC_BASE_H
#define OPC_BASE_H

#include <fenv.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ref/opcert.h"

#ifdef __FAST_MATH__
#error "opcert's references need IEEE 754 arithmetic: build without -ffast-math"
#endif

#define OPC_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define OPC_PRINTF(string, first) __attribute__((format(printf, string, first)))

/* Returns from the calling function unless `call` gives OPC_OK. */
#define OPC_TRY(call)               \
    do {                            \
        opc_status tried_ = (call); \
        if (tried_ != OPC_OK)       \
            return tried_;          \
    } while (0)

/* Below this many element operations, starting threads costs more than it saves. */
#define OPC_THREAD_WORK 262144

/* Sets the text of opc_error(). The arguments may include opc_error() itself. */
void opc_set_error(const char *format, ...) OPC_PRINTF(1, 2);

#define opc_fail(...) (opc_set_error(__VA_ARGS__), OPC_INVALID)
#define opc_no_memory() (opc_set_error("out of memory"), OPC_NO_MEMORY)

/* Memory aligned for every tier, to be released with free(). */
void *opc_alloc(size_t bytes);

/*
 * A caller may have another rounding mode, or flush subnormals as -ffast-math makes it do. A
 * function that starts with this runs in the default mode, and restores the caller's mode and flags
 * when it returns. Every public function and every thread of a parallel region needs it.
 */
#define OPC_DEFAULT_FLOATS \
    __attribute__((cleanup(opc_restore_floats), unused)) fenv_t callers_floats_ = opc_reset_floats()

fenv_t opc_reset_floats(void);
void opc_restore_floats(const fenv_t *saved);

/* Whether so many element operations repay threads. A child of fork() has lost its threads. */
bool opc_use_threads(double work);

/* Seconds on a clock that never goes back. */
double opc_now(void);

/*
 * Rounds to the nearest f32. A cast will not do: when gcc 12 vectorises two conversions to float
 * and back, it removes them.
 */
static inline double opc_to_f32(double x)
{
    volatile float rounded = (float)x;
    return rounded;
}

static inline int64_t opc_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t opc_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For a >= 0 and b > 0. */
static inline int64_t opc_ceil_div(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t opc_round_up(int64_t a, int64_t b)
{
    return opc_ceil_div(a, b) * b;
}

/* For b > 0 and any a. */
static inline int64_t opc_floor_div(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

#endif
