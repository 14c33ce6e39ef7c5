/* Post-ops: the steps that a case applies to its op's result. */
#ifndef OPC_POST_H
#define OPC_POST_H

#include "ref/core/formula.h"
#include "ref/core/text.h"

#define OPC_MAX_POST 32

typedef enum {
    OPC_POST_UNARY,
    OPC_POST_TENSOR,
    OPC_POST_SUM,
    OPC_POST_NARROW,
} opc_post_form;

typedef struct {
    const char *name;
    opc_post_form form;
    int parameters;
    /* Gives the expected value. It stays accurate over the whole f32 range. */
    const char *formula;
    /* Where kernels usually compute something else: that too. The interval holds both. */
    const char *textbook;
    bool drops_nan; /* a NaN operand can give a number */
} opc_post_info;

extern const opc_post_info opc_posts[];
extern const int opc_post_count;

typedef enum { OPC_PER_TENSOR, OPC_PER_CHANNEL, OPC_PER_ELEMENT } opc_post_scope;

typedef struct {
    int kind; /* a row of opc_posts */
    float a, b;
    opc_post_scope scope;
    int input; /* the case's input that holds the operand, or -1 */
} opc_post;

typedef struct {
    int count;
    opc_post step[OPC_MAX_POST];
} opc_chain;

/* The row with this name, or -1. */
int opc_post_find(const char *name);

static inline bool opc_post_is(const opc_post *step, const char *name)
{
    return step->kind == opc_post_find(name);
}

static inline opc_post_form opc_form_of(const opc_post *step)
{
    return opc_posts[step->kind].form;
}

const opc_formula *opc_post_formula(int kind);
const opc_formula *opc_post_textbook(int kind); /* NULL if the row has none */

/* Takes lower-case text such as "clamp:0:6", and cuts it up. */
opc_status opc_post_parse(char *text, opc_post *step);
void opc_text_add_post(opc_text *text, const opc_post *step);

#endif
