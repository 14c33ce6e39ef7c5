/* Small random cases, and their results, for the property tests of the references. */
#ifndef OPC_TEST_DRAW_H
#define OPC_TEST_DRAW_H

#include "ref/core/random.h"
#include "ref/tests/guarded.h"

typedef struct {
    uint64_t seed, position;
} dice;

/* From `low` to `high`, both included. */
static inline int roll(dice *d, int low, int high)
{
    opc_random_block block = opc_random(d->seed, 0, d->position++);
    return low + (int)opc_take(&block.v[0], high - low + 1);
}

/* No case of draw_op() has more element operations. */
#define SMALL_WORK 4096

/* Each adds to a case line. The first two start it, with the op, its own keys and `type`. */
void draw_op(dice *d, int op, opc_text *line);
void draw_large_op(dice *d, int op, opc_text *line); /* with sizes past vectors and tables */
void draw_values(dice *d, opc_text *line);           /* every common key but layouts and halos */
void draw_layouts(dice *d, opc_text *line);

/* A case with its own inputs and the scalar reference's result. */
typedef struct {
    opc_case c;
    opc_inputs inputs;
    opc_result *result;
} solved;

/* `model` is NULL for an IEEE 754 device. */
void solve(solved *s, const opc_model *model, const char *format, ...) OPC_PRINTF(3, 4);

/* After a test has changed the inputs. */
void solve_again(solved *s);
void solved_release(solved *s);

static inline int64_t outputs_of(const solved *s)
{
    return opc_elements(&s->c.dst.shape);
}

static inline double expected_at(const solved *s, int64_t index)
{
    return opc_load(s->c.dst_type, s->result->expected, index);
}

static inline double input_at(const solved *s, int input, int64_t index)
{
    return opc_load(s->c.input[input].type, s->inputs.data[input], index);
}

static inline void set_input(solved *s, int input, int64_t index, double value)
{
    opc_store(s->c.input[input].type, (void *)s->inputs.data[input], index, value);
}

#endif
