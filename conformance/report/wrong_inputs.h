/*
 * The unusual inputs behind a check's wrong elements: that every one of them took tanh of an
 * infinity, say. A known-fault rule can then excuse that, and no other fault of tanh.
 */
#ifndef OPC_WRONG_INPUTS_H
#define OPC_WRONG_INPUTS_H

#include "ref/core/reference.h"

/* In the order in which they are preferred as an explanation. */
typedef enum {
    OPC_INPUT_BESIDE_LARGE, /* small, and perhaps in one vector with a large or infinite value */
    OPC_INPUT_INF,
    OPC_INPUT_NAN,
    OPC_INPUT_ZERO,
    OPC_INPUT_SUBNORMAL,
    OPC_INPUT_LARGE, /* finite, and 2^23 or more */
    OPC_INPUT_SMALL, /* below 2^-7; zeros and subnormals are small too */
    OPC_INPUT_KINDS
} opc_input_kind;

/* For rules and results, and for people: "inf" and "an infinity". */
extern const char *const opc_input_kind_names[OPC_INPUT_KINDS];
extern const char *const opc_input_kind_phrases[OPC_INPUT_KINDS];

/* In place of a function: the op's own result, before any post-op. */
#define OPC_RESULT OPC_X

/* For one element: a bit for each kind of argument that each function got. */
typedef struct {
    uint8_t of[OPC_PRIMITIVES];
} opc_input_kinds;

/* Every wrong element has all the kinds of one of these sets. With no set, nothing is known. */
typedef struct {
    int count;
    opc_input_kinds set[16];
} opc_wrong_inputs;

/* As results hold them: "tanh:inf; sin:beside_large sin:small". Empty if there is no set. */
typedef struct {
    char text[2048];
} opc_wrong_inputs_text;

/* It finds no set if a wrong element has only ordinary inputs, or if looking would take long. */
opc_wrong_inputs_text opc_find_wrong_inputs(const opc_result *result, const opc_inputs *inputs,
                                            const void *dense);

/* `text` may be NULL. */
opc_wrong_inputs opc_wrong_inputs_read(const char *text);

/* A bit for each primitive in a post-op's formulas, or in those of all of a case's post-ops. */
uint64_t opc_functions_of_step(const opc_post *step);
uint64_t opc_functions_of(const opc_case *c);

/* The primitive of this name, or -1. */
int opc_function_find(const char *name);

#endif
