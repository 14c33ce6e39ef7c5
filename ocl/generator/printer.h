/* What the printer's two files share. */
#ifndef OPC_PRINTER_H
#define OPC_PRINTER_H

#include "ocl/generator/arithmetic.h"

#define OPC_LOOSEST 0 /* precedence */

typedef struct {
    FILE *out;
    const opc_tree *tree;
    int depth;
    int visible, scope[OPC_MAX_VARIABLES];
    uint16_t suffix[OPC_MAX_VARIABLES]; /* keeps visible variables of one name apart */
} opc_printer;

#define SAY(...) fprintf(p->out, __VA_ARGS__)

static inline bool opc_is_operator(const opc_node *n)
{
    return n->kind == OPC_NODE_OPERATION && opc_operations[n->operation].class == OPC_OPERATOR;
}

void opc_print_type(opc_printer *p, opc_ctype type, const char *qualifiers);
void opc_print_name(opc_printer *p, int64_t variable);
void opc_print_literal(opc_printer *p, const opc_node *n, bool bare); /* `bare` has no cast */

/* In parentheses, if its precedence is below `least`. */
void opc_print_expression(opc_printer *p, opc_ref ref, int least);

/* An expression and its later siblings. */
void opc_print_list(opc_printer *p, opc_ref first);

#endif
