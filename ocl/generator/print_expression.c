/* Types and expressions in OpenCL C. */
#include <inttypes.h>
#include <stdlib.h>

#include "ocl/generator/printer.h"

enum { UNARY = 14, POSTFIX = 15 };

static void print_element_type(opc_printer *p, opc_ctype type)
{
    if (type.scalar == OPC_C_STRUCT)
        SAY("%s", p->tree->structure[type.width].name);
    else
        SAY(type.width > 1 ? "%s%d" : "%s", opc_scalar_names[type.scalar], type.width);
}

void opc_print_type(opc_printer *p, opc_ctype type, const char *qualifiers)
{
    if (type.pointer)
        SAY("%s ", opc_space_names[type.pointer]);
    SAY("%s", type.scalar >= OPC_C_IMAGE_1D ? "read_only " : qualifiers);
    print_element_type(p, type);
    SAY("%s", type.pointer ? " *" : "");
}

void opc_print_name(opc_printer *p, int64_t variable)
{
    SAY(p->suffix[variable] ? "%s_%d" : "%s", p->tree->variable[variable].name,
        p->suffix[variable] + 1);
}

static void print_real(opc_printer *p, float x)
{
    char digits[32];
    opc_text text = opc_text_over(digits, sizeof digits);
    if (!isfinite(x)) {
        SAY("%s", isnan(x) ? "NAN" : x < 0 ? "-INFINITY" : "INFINITY");
    } else if (x == rintf(x) && fabsf(x) < 1e9f) {
        SAY("%s%ld.0f", signbit(x) ? "-" : "", labs((long)x));
    } else {
        opc_text_add_real(&text, x);
        SAY("%s%sf", digits, strpbrk(digits, ".e") ? "" : ".0");
    }
}

static bool has_suffix(opc_ctype type)
{
    return type.width == 1 && opc_scalar_size(type.scalar) >= 4 && type.scalar != OPC_C_SIZE;
}

void opc_print_literal(opc_printer *p, const opc_node *n, bool bare)
{
    static const char *const suffixes[OPC_C_SCALARS] = {
        [OPC_C_UINT] = "u", [OPC_C_LONG] = "L", [OPC_C_ULONG] = "UL"};
    const char *suffix = suffixes[n->type.scalar] ? suffixes[n->type.scalar] : "";
    if (!has_suffix(n->type) && !bare) {
        SAY("(");
        opc_print_type(p, n->type, "");
        SAY(")");
    }
    if (opc_is_real(n->type.scalar))
        print_real(p, opc_real((opc_cell)n->value));
    else if (opc_is_signed(n->type.scalar) && (n->value == INT32_MIN || n->value == INT64_MIN))
        SAY("(%" PRId64 "%s - 1)", n->value + 1, suffix);
    else if (opc_is_signed(n->type.scalar))
        SAY("%" PRId64 "%s", n->value, suffix);
    else
        SAY((uint64_t)n->value > 254 ? "0x%" PRIx64 "%s" : "%" PRIu64 "%s", n->value, suffix);
}

/* C computes with chars and shorts as ints, so the result is cast back. */
static bool is_promoted(const opc_node *n)
{
    return opc_is_operator(n) && !n->type.pointer && n->type.width == 1 &&
           n->type.scalar < OPC_C_INT;
}

static int precedence_of(const opc_node *n)
{
    if (n->kind == OPC_NODE_LITERAL || n->kind == OPC_NODE_ADDRESS || n->kind == OPC_NODE_VECTOR ||
        is_promoted(n))
        return UNARY;
    int own = n->kind == OPC_NODE_OPERATION ? opc_operations[n->operation].precedence : 0;
    return own ? own : POSTFIX;
}

void opc_print_list(opc_printer *p, opc_ref first)
{
    for (opc_ref ref = first; ref; ref = p->tree->node[ref].next) {
        SAY("%s", ref == first ? "" : ", ");
        opc_print_expression(p, ref, OPC_LOOSEST);
    }
}

/* Operands of bit operators and of || get the parentheses that compilers ask for. */
static void print_operator(opc_printer *p, const opc_node *n)
{
    const opc_operation_info *info = &opc_operations[n->operation];
    const opc_node *first = &p->tree->node[n->child];
    int left = info->precedence, right = left + 1;
    bool on_bits = n->operation == OPC_FN_SHL || n->operation == OPC_FN_SHR ||
                   (n->operation >= OPC_FN_AND && n->operation <= OPC_FN_OR);
    if (on_bits || n->operation == OPC_FN_EITHER)
        left = right = on_bits ? UNARY : opc_operations[OPC_FN_BOTH].precedence + 1;
    if (n->operation >= OPC_FN_LT && n->operation <= OPC_FN_NE)
        left = right = opc_operations[OPC_FN_SHL].precedence;
    if (info->operands == 1) {
        SAY("%s", info->spelling);
        opc_print_expression(p, n->child,
                             opc_is_operator(first) || first->kind == OPC_NODE_LITERAL ? POSTFIX
                                                                                       : UNARY);
        return;
    }
    opc_print_expression(p, n->child, info->operands == 3 ? right : left);
    SAY(" %s ", info->spelling);
    opc_print_expression(p, first->next, right);
    if (info->operands == 3) {
        SAY(" : ");
        opc_print_expression(p, p->tree->node[first->next].next, left);
    }
}

static void print_function_name(opc_printer *p, const opc_node *n)
{
    const char *spelling = opc_operations[n->operation].spelling;
    bool stores = n->operation == OPC_FN_VSTORE || n->operation == OPC_FN_VSTORE_HALF;
    opc_ctype operand = p->tree->node[n->child].type, type = stores ? operand : n->type;
    switch (n->operation) {
    case OPC_FN_MATH: SAY("%s", opc_primitives[n->value].name); break;
    case OPC_FN_CONVERT:
    case OPC_FN_SATURATE:
    case OPC_FN_AS:
        SAY("%s_", n->operation == OPC_FN_AS ? "as" : "convert");
        print_element_type(p, type);
        if (n->operation == OPC_FN_SATURATE)
            SAY("%s", opc_is_real(operand.scalar) ? "_sat_rte" : "_sat");
        break;
    case OPC_FN_VLOAD:
    case OPC_FN_VLOAD_HALF:
    case OPC_FN_VSTORE:
    case OPC_FN_VSTORE_HALF:
        SAY(type.width > 1 ? "%s%d" : "%s", spelling, type.width);
        SAY("%s", n->operation == OPC_FN_VSTORE_HALF ? "_rte" : "");
        break;
    case OPC_FN_READ_IMAGE:
        SAY("%s%s", spelling,
            opc_is_real(type.scalar)     ? "f"
            : opc_is_signed(type.scalar) ? "i"
                                         : "ui");
        break;
    default: SAY("%s", spelling);
    }
}

static void print_operation(opc_printer *p, const opc_node *n)
{
    static const char *const fences[] = {"0", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE",
                                         "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"};
    if (n->operation == OPC_FN_CAST || is_promoted(n)) {
        SAY("(");
        opc_print_type(p, n->type, "");
        SAY(")");
    }
    if (n->operation == OPC_FN_CAST) {
        opc_print_expression(p, n->child, UNARY);
    } else if (opc_is_operator(n)) {
        SAY("%s", is_promoted(n) ? "(" : "");
        print_operator(p, n);
        SAY("%s", is_promoted(n) ? ")" : "");
    } else {
        print_function_name(p, n);
        SAY("(");
        if (n->operation == OPC_FN_BARRIER || n->operation == OPC_FN_MEM_FENCE)
            SAY("%s", fences[n->value & 3]);
        bool sampled = n->operation == OPC_FN_READ_IMAGE && n->value;
        if (sampled) {
            opc_print_expression(p, n->child, OPC_LOOSEST);
            SAY(", sampler, ");
        }
        opc_print_list(p, sampled ? p->tree->node[n->child].next : n->child);
        SAY("%s)", n->operation == OPC_FN_ASYNC_COPY ? ", 0" : "");
    }
}

static void print_vector(opc_printer *p, const opc_node *n)
{
    bool same = !opc_has_effects(p->tree, n->child);
    for (opc_ref other = n->child; other; other = p->tree->node[other].next)
        same = same && opc_same_expression(p->tree, n->child, other);
    SAY("(");
    opc_print_type(p, n->type, "");
    SAY(")(");
    if (same)
        opc_print_expression(p, n->child, OPC_LOOSEST);
    else
        opc_print_list(p, n->child);
    SAY(")");
}

void opc_print_expression(opc_printer *p, opc_ref ref, int least)
{
    const opc_node *n = &p->tree->node[ref], *first = &p->tree->node[n->child];
    bool enclosed = precedence_of(n) < least;
    SAY("%s", enclosed ? "(" : "");
    if (n->kind >= OPC_NODE_INDEX && n->kind <= OPC_NODE_SWIZZLE)
        opc_print_expression(p, n->child, POSTFIX);
    switch (n->kind) {
    case OPC_NODE_LITERAL: opc_print_literal(p, n, false); break;
    case OPC_NODE_VARIABLE: opc_print_name(p, n->value); break;
    case OPC_NODE_INDEX:
        SAY("[");
        opc_print_list(p, first->next);
        SAY("]");
        break;
    case OPC_NODE_MEMBER:
        SAY(".%s", p->tree->structure[first->type.width].member[n->value].name);
        break;
    case OPC_NODE_SWIZZLE:
        SAY(".s");
        for (int i = 0; i < n->type.width; i++)
            SAY("%x", (unsigned)((uint64_t)n->value >> 4 * i & 15));
        break;
    case OPC_NODE_ADDRESS:
        SAY("&");
        opc_print_expression(p, n->child, UNARY);
        break;
    case OPC_NODE_VECTOR: print_vector(p, n); break;
    case OPC_NODE_CALL:
        SAY("%s(", p->tree->function[n->value].name);
        opc_print_list(p, n->child);
        SAY(")");
        break;
    default: print_operation(p, n);
    }
    SAY("%s", enclosed ? ")" : "");
}
