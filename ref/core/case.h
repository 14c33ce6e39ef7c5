/* A case: one line of text that fixes an op, its shapes and its input bits. */
#ifndef OPC_CASE_H
#define OPC_CASE_H

#include "ref/core/key.h"

#define OPC_MAX_LINE 4096
#define OPC_MAX_INPUTS (OPC_MAX_SOURCES + OPC_MAX_POST)
#define OPC_MAX_KEYS 40

typedef enum { OPC_EVEN, OPC_AWAY } opc_round;
typedef enum { OPC_SATURATE, OPC_WRAP } opc_overflow;
typedef enum {
    OPC_UNIFORM,
    OPC_EXACT,
    OPC_TIES,
    OPC_SPARSE,
    OPC_WIDE,
    OPC_SPECIAL,
    OPC_SWEEP,
    OPC_BINADES,
    OPC_SAME_SIGN,
    OPC_EDGES,
    OPC_FILLS
} opc_fill_kind;

/* What a case allows an implementation. ref/core/sum.h turns the first two into bounds. */
typedef enum { OPC_ACCUMULATE_F32, OPC_ACCUMULATE_F16 } opc_accumulate;
typedef enum {
    OPC_PRECISION_FULL,
    OPC_PRECISION_TF32,
    OPC_PRECISION_BF16,
    OPC_PRECISION_F16,
    OPC_PRECISION_Q8,
} opc_precision;
typedef enum { OPC_NAN_IGNORE, OPC_NAN_PROPAGATE, OPC_NAN_EITHER } opc_nan;

typedef struct opc_op opc_op;

/* Holds no allocation: it may be copied, and may live on the stack. */
struct opc_case {
    const opc_op *op;

    /* The keys of every op. */
    opc_type type, dst_type;
    opc_layout layout, dst_layout;
    opc_shape halo, dst_halo;
    opc_chain post;
    opc_round round;
    opc_overflow overflow;
    opc_accumulate accumulate; /* only an op that admits these two has their keys: see opc_op */
    opc_precision precision;
    opc_nan nan;
    opc_fill_kind fill;
    uint64_t seed;

    /* The op's own keys, as the struct in its header. */
    _Alignas(8) char params[1024];

    /* What the op's check derives from the keys. */
    opc_tensor input[OPC_MAX_INPUTS]; /* the first `inputs` of them */
    opc_tensor dst;
    int64_t terms;   /* the most terms in one output's sum; 1 if the op does not sum */
    int64_t work;    /* element operations for each output, if outputs share theirs; or else 0 */
    bool sums;       /* its sums may be added in any order */
    bool integer;    /* the op's result is an exact s32, and not an f32 */
    bool copies;     /* the op only moves elements */
    bool drops_nan;  /* the op or a step can turn a NaN operand into a number */
    int small_range; /* fill=exact draws from -small_range to small_range, unless the op sums */
    struct {
        int64_t length, step; /* so many outputs, so far apart in dense order */
    } row;                    /* for an op with `scalar_row`; otherwise both are 1 */
    int prior;                /* the input that holds the output's earlier values, or -1 */
    int mask;                 /* the input in which fills put -Inf, or -1 */
    /*
     * The input in which fill=sparse leaves 4 of each sum's factors or terms non-zero, and a bit
     * for each of its axes that a sum runs along. By default, weights along all axes but the first.
     * `input` is -1 if there is none.
     */
    struct {
        int input;
        unsigned axes;
    } sparse;
    int inputs;

    char id[32];
    char line[OPC_MAX_LINE + 1];
};

/* The offset of a field of an op's own struct, for its key table. */
#define OPC_PARAM(type, field) (offsetof(opc_case, params) + offsetof(type, field))

extern const opc_key opc_common_keys[];

/* The op's keys and then the common ones, in canonical order. Returns their number. */
int opc_keys_of(const opc_op *op, const opc_key *keys[OPC_MAX_KEYS]);
const opc_key *opc_key_find(const opc_op *op, const char *name);

static inline const void *opc_key_field(const opc_case *c, const opc_key *key)
{
    return (const char *)c + key->offset;
}

bool opc_key_is_default(const opc_case *c, const opc_key *key);

/* Whether the case's `params`, in a manifest, hold this key: see `added_later` in opc_key. */
bool opc_key_is_listed(const opc_case *c, const opc_key *key);

opc_status opc_case_read(const char *line, opc_case *c);

/* The line for the keys as they stand, which a caller may have changed. Defaults are left out. */
void opc_text_add_case(opc_text *text, const opc_case *c);

/* An input, or the output for OPC_DST; NULL if there is no such tensor. */
const opc_tensor *opc_case_tensor(const opc_case *c, int tensor);
int opc_case_find_input(const opc_case *c, const char *name); /* or -1 */

/* Element operations in the case: its outputs times their terms. */
double opc_case_work(const opc_case *c);

/* Bytes that one check of the case holds at once: dense and packed tensors, and intervals. */
double opc_case_memory(const opc_case *c);

/* Whether sign bits must survive: the case moves elements, and nothing else. */
static inline bool opc_case_only_copies(const opc_case *c)
{
    return c->copies && !c->post.count;
}

/* For an op's check, where `setting`, such as "mode=max", leaves it no sum. */
opc_status opc_refuse_accumulate(const opc_case *c, const char *setting);

/* For an op's check: declares a plain input, or a source in the case's type, layout and halo. */
opc_tensor *opc_add_input(opc_case *c, const char *name, opc_type type, const opc_shape *shape,
                          opc_role role);
opc_tensor *opc_add_source(opc_case *c, const char *name, const opc_shape *shape);

#endif
