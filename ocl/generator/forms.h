/*
 * What an op is lowered with. It splits its work into jobs, each an output or a row of them. In a
 * job it loads, folds and writes. The kernel's choices decide how each of those is done.
 */
#ifndef OPC_FORMS_H
#define OPC_FORMS_H

#include <float.h>

#include "ocl/generator/builder.h"

/* The most elements of an input that is copied to local memory, or kept in constant memory. */
#define OPC_STAGED_ELEMENTS 1024

/* What compilers declare only from OpenCL C 2.0 on. */
#define OPC_NEEDS_C_2_0 \
    (OPC_HAS_SUB_GROUPS | OPC_HAS_GROUP_FUNCTIONS | OPC_HAS_NON_UNIFORM | OPC_HAS_INTEGER_DOT)

typedef enum { OPC_CONTRACTION, OPC_ROW_REDUCTION, OPC_MAP } opc_form;

typedef struct {
    const opc_op *op;
    opc_form form;
    int weight; /* its share of random kernels */
    void (*lower)(opc_builder *b);
    /*
     * The keys of its random cases. {a|b} is one of these, the same in all cases of a kernel. A
     * capital letter is a size from 2 up that differs between them: see random.c.
     */
    const char *keys;
    bool (*takes)(const opc_case *c); /* NULL for all */
} opc_lowering;

/* ops/ defines them. Each is ended by a row of zeros. */
extern const opc_lowering opc_contraction_lowerings[], opc_row_lowerings[], opc_map_lowerings[];

/* NULL if the op has none. */
const opc_lowering *opc_find_lowering(const opc_op *op);

static inline const opc_lowering *opc_lowering_of(const opc_case *c)
{
    return opc_find_lowering(c->op);
}

int64_t opc_largest_tensor(const opc_case *c); /* in elements, as it is packed */

/* work.c */

/* Starts the kernel, with a job for each element of `shape`, and gives that one's coordinates. */
void opc_begin_jobs(opc_builder *b, const opc_shape *shape, opc_ref at[OPC_MAX_RANK]);

/* Takes a number apart into coordinates, named `name` and their axis. */
void opc_split_index(opc_builder *b, opc_ref index, const opc_shape *shape, const char *name,
                     opc_ref at[OPC_MAX_RANK]);

/* Starts a loop over `count` things, of which each sharer of the job takes its part. */
opc_ref opc_begin_share(opc_builder *b, const char *name, opc_ref count);
void opc_end_share(opc_builder *b);

opc_ref opc_sharers(opc_builder *b);
opc_ref opc_group_size(opc_builder *b);
opc_ref opc_place_in_group(opc_builder *b);
opc_ref opc_group_number(opc_builder *b);

/* An int in global memory for each work-item of this group. */
opc_ref opc_group_scratch(opc_builder *b);

/* These mark the arithmetic of indices for rewrites. */
#define TIMES(x, y) opc_index_operation(b, OPC_FN_MUL, x, y)
#define OVER(x, y) opc_index_operation(b, OPC_FN_DIV, x, y)
#define MODULO(x, y) opc_index_operation(b, OPC_FN_REM, x, y)
opc_ref opc_index_operation(opc_builder *b, opc_operation operation, opc_ref x, opc_ref y);

/* loads.c. An element's value is an int or a float. */

opc_scalar opc_storage_of(opc_type type); /* f16 and bf16 are ushort */
int opc_add_extra_buffer(opc_builder *b, const char *name, opc_type type, int64_t elements,
                         bool is_scratch);
int64_t opc_padded_elements(const opc_tree *tree, const opc_tensor *input);
opc_ref opc_buffer_pointer(opc_builder *b, int buffer, opc_ctype element);
opc_ref opc_offset_in(opc_builder *b, const opc_tensor *tensor, const opc_ref *at);
opc_ref opc_read_stored(opc_builder *b, opc_type type, opc_ref pointer, opc_ref offset);
opc_ref opc_load_offset(opc_builder *b, int input, opc_ref offset);
opc_ref opc_load_at(opc_builder *b, int input, const opc_ref *at);

/* `change` makes the value of an element that is `inside`, and may be NULL. */
opc_ref opc_load_or(opc_builder *b, int input, const opc_ref *at, opc_ref inside,
                    opc_ref (*change)(opc_builder *b, opc_ref x), double otherwise);
void opc_stage_input(opc_builder *b);

/* Whether the case's sources are small whole numbers, on which identities are exact. */
bool opc_has_whole_sources(const opc_case *c);

/* Whether its fill makes no Inf or NaN. */
static inline bool opc_has_finite_sources(const opc_case *c)
{
    return opc_is_integer(c->type) || c->fill == OPC_UNIFORM || c->fill == OPC_EXACT ||
           c->fill == OPC_SPARSE || c->fill == OPC_WIDE || c->fill == OPC_SAME_SIGN;
}

/* A bound on all floats of the case. It is finite if it can be, as relaxed maths need. */
static inline double opc_float_bound(const opc_case *c)
{
    return opc_has_finite_sources(c) ? FLT_MAX : INFINITY;
}

/* Declares a source's value, so that rewrites find it. */
opc_ref opc_name_source(opc_builder *b, const char *name, opc_ref value);

/* output.c */

opc_ref opc_math(opc_builder *b, opc_primitive primitive, opc_ref x, opc_ref y); /* y may be 0 */
opc_ref opc_wrapping(opc_builder *b, opc_operation operation, opc_ref x, opc_ref y);

/* Applies the post-ops and stores. Of the sharers of a job one writes, unless `by_each`. */
void opc_write_output(opc_builder *b, const opc_ref *at, opc_ref value, bool by_each);

/* fold.c */

typedef struct opc_fold opc_fold;

/* The sum, product, minimum or maximum of `count` terms, each a product of one or two factors. */
struct opc_fold {
    const char *name;
    opc_operation operation; /* OPC_FN_ADD, MUL, MIN or MAX */
    opc_scalar scalar;       /* int, uint (which wraps) or float */
    opc_ref count;
    int factors;
    opc_ref (*factor)(opc_builder *b, const opc_fold *fold, int which, opc_ref k);
    const opc_ref *at;   /* for `factor` */
    const void *context; /* also */
    bool whole;          /* the factors are as whole as the sources */
    bool may_halve;      /* under accumulate=f16, it can be summed in `half` */
    opc_scalar bytes[2]; /* char or uchar, if that holds the factor */
};

/* Every sharer of the job gets the result. */
opc_ref opc_fold_terms(opc_builder *b, const opc_fold *fold);

opc_ref opc_fold_identity(opc_builder *b, opc_operation operation, opc_ctype type);
opc_ref opc_fold_step(opc_builder *b, opc_operation operation, opc_ref x, opc_ref y);

/* combine.c: folds the sharers' partial results, each in the variable `x`. */
opc_ref opc_combine(opc_builder *b, opc_operation operation, opc_ref x);

#endif
