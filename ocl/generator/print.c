/* Writes a tree as OpenCL C that a person can read. */
#include <inttypes.h>
#include <stdlib.h>

#include "ocl/generator/arithmetic.h"

enum { LOOSEST = 0, UNARY = 14, POSTFIX = 15 };

/* What a function, or the whole program, mentions. */
typedef struct {
    bool variable[OPC_MAX_VARIABLES], structure[OPC_MAX_STRUCTS];
    bool half, sub_groups, sampler;
} mentions;

typedef struct {
    FILE *out;
    const opc_tree *tree;
    int depth;
    int visible, scope[OPC_MAX_VARIABLES];
    uint16_t suffix[OPC_MAX_VARIABLES]; /* keeps visible variables of one name apart */
} printer;

#define SAY(...) fprintf(p->out, __VA_ARGS__)

static void note_type(const opc_tree *tree, opc_ctype type, mentions *m)
{
    m->half |= type.scalar == OPC_C_HALF && (!type.pointer || type.width > 1);
    if (type.scalar != OPC_C_STRUCT)
        return;
    m->structure[type.width] = true;
    for (int i = 0; i < tree->structure[type.width].count; i++)
        note_type(tree, tree->structure[type.width].member[i].type, m);
}

static void note(const opc_tree *tree, opc_ref ref, mentions *m)
{
    const opc_node *n = &tree->node[ref];
    note_type(tree, n->type, m);
    if (n->kind == OPC_NODE_VARIABLE || n->kind == OPC_NODE_DECLARE) {
        m->variable[n->value] = true;
        note_type(tree, tree->variable[n->value].type, m);
    }
    if (n->kind == OPC_NODE_OPERATION) {
        m->sub_groups |= !!strstr(opc_operations[n->operation].spelling, "sub_group");
        m->sampler |= n->operation == OPC_FN_READ_IMAGE && n->value;
    }
    OPC_EACH_CHILD (tree, ref, child)
        note(tree, child, m);
}

static void print_element_type(printer *p, opc_ctype type)
{
    if (type.scalar == OPC_C_STRUCT)
        SAY("%s", p->tree->structure[type.width].name);
    else
        SAY(type.width > 1 ? "%s%d" : "%s", opc_scalar_names[type.scalar], type.width);
}

static void print_type(printer *p, opc_ctype type, const char *qualifiers)
{
    if (type.pointer)
        SAY("%s ", opc_space_names[type.pointer]);
    SAY("%s", type.scalar >= OPC_C_IMAGE_1D ? "read_only " : qualifiers);
    print_element_type(p, type);
    SAY("%s", type.pointer ? " *" : "");
}

static void print_name(printer *p, int64_t variable)
{
    SAY(p->suffix[variable] ? "%s_%d" : "%s", p->tree->variable[variable].name,
        p->suffix[variable] + 1);
}

static void print_real(printer *p, float x)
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

static void print_literal(printer *p, const opc_node *n, bool bare)
{
    static const char *const suffixes[OPC_C_SCALARS] = {
        [OPC_C_UINT] = "u", [OPC_C_LONG] = "L", [OPC_C_ULONG] = "UL"};
    const char *suffix = suffixes[n->type.scalar] ? suffixes[n->type.scalar] : "";
    if (!has_suffix(n->type) && !bare) {
        SAY("(");
        print_type(p, n->type, "");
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

static bool is_operator(const opc_node *n)
{
    return n->kind == OPC_NODE_OPERATION && opc_operations[n->operation].class == OPC_OPERATOR;
}

/* C computes with chars and shorts as ints, so the result is cast back. */
static bool is_promoted(const opc_node *n)
{
    return is_operator(n) && !n->type.pointer && n->type.width == 1 && n->type.scalar < OPC_C_INT;
}

static int precedence_of(const opc_node *n)
{
    if (n->kind == OPC_NODE_LITERAL || n->kind == OPC_NODE_ADDRESS || n->kind == OPC_NODE_VECTOR ||
        is_promoted(n))
        return UNARY;
    int own = n->kind == OPC_NODE_OPERATION ? opc_operations[n->operation].precedence : 0;
    return own ? own : POSTFIX;
}

static void print_expression(printer *p, opc_ref ref, int least);

static void print_list(printer *p, opc_ref first)
{
    for (opc_ref ref = first; ref; ref = p->tree->node[ref].next) {
        SAY("%s", ref == first ? "" : ", ");
        print_expression(p, ref, LOOSEST);
    }
}

/* Operands of bit operators and of || get the parentheses that compilers ask for. */
static void print_operator(printer *p, const opc_node *n)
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
        print_expression(p, n->child,
                         is_operator(first) || first->kind == OPC_NODE_LITERAL ? POSTFIX : UNARY);
        return;
    }
    print_expression(p, n->child, info->operands == 3 ? right : left);
    SAY(" %s ", info->spelling);
    print_expression(p, first->next, right);
    if (info->operands == 3) {
        SAY(" : ");
        print_expression(p, p->tree->node[first->next].next, left);
    }
}

static void print_function_name(printer *p, const opc_node *n)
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

static void print_operation(printer *p, const opc_node *n)
{
    static const char *const fences[] = {"0", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE",
                                         "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE"};
    if (n->operation == OPC_FN_CAST || is_promoted(n)) {
        SAY("(");
        print_type(p, n->type, "");
        SAY(")");
    }
    if (n->operation == OPC_FN_CAST) {
        print_expression(p, n->child, UNARY);
    } else if (is_operator(n)) {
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
            print_expression(p, n->child, LOOSEST);
            SAY(", sampler, ");
        }
        print_list(p, sampled ? p->tree->node[n->child].next : n->child);
        SAY("%s)", n->operation == OPC_FN_ASYNC_COPY ? ", 0" : "");
    }
}

static void print_vector(printer *p, const opc_node *n)
{
    bool same = !opc_has_effects(p->tree, n->child);
    for (opc_ref other = n->child; other; other = p->tree->node[other].next)
        same = same && opc_same_expression(p->tree, n->child, other);
    SAY("(");
    print_type(p, n->type, "");
    SAY(")(");
    if (same)
        print_expression(p, n->child, LOOSEST);
    else
        print_list(p, n->child);
    SAY(")");
}

static void print_expression(printer *p, opc_ref ref, int least)
{
    const opc_node *n = &p->tree->node[ref], *first = &p->tree->node[n->child];
    bool enclosed = precedence_of(n) < least;
    SAY("%s", enclosed ? "(" : "");
    if (n->kind >= OPC_NODE_INDEX && n->kind <= OPC_NODE_SWIZZLE)
        print_expression(p, n->child, POSTFIX);
    switch (n->kind) {
    case OPC_NODE_LITERAL: print_literal(p, n, false); break;
    case OPC_NODE_VARIABLE: print_name(p, n->value); break;
    case OPC_NODE_INDEX:
        SAY("[");
        print_list(p, first->next);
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
        print_expression(p, n->child, UNARY);
        break;
    case OPC_NODE_VECTOR: print_vector(p, n); break;
    case OPC_NODE_CALL:
        SAY("%s(", p->tree->function[n->value].name);
        print_list(p, n->child);
        SAY(")");
        break;
    default: print_operation(p, n);
    }
    SAY("%s", enclosed ? ")" : "");
}

static void declare(printer *p, int variable)
{
    static const char *const qualifiers[] = {"", "const ", "volatile ", "const volatile "};
    const opc_variable *v = &p->tree->variable[variable];
    p->suffix[variable] = 0;
    for (int i = 0; i < p->visible; i++)
        if (p->scope[i] != variable && !strcmp(p->tree->variable[p->scope[i]].name, v->name))
            p->suffix[variable] =
                (uint16_t)opc_max(p->suffix[variable], p->suffix[p->scope[i]] + 1);
    if (p->visible < OPC_MAX_VARIABLES)
        p->scope[p->visible++] = variable;
    if (v->space != OPC_PRIVATE)
        SAY("%s ", opc_space_names[v->space]);
    print_type(p, v->type, qualifiers[v->is_const + 2 * v->is_volatile]);
    SAY("%s", v->is_restrict ? "restrict " : v->type.pointer ? "" : " ");
    print_name(p, variable);
    if (v->length)
        SAY("[%d]", v->length);
}

static void print_assignment(printer *p, opc_ref place)
{
    opc_ref value = p->tree->node[place].next;
    const opc_node *n = &p->tree->node[value];
    bool compound = is_operator(n) && n->operation >= OPC_FN_MUL && n->operation <= OPC_FN_OR &&
                    (n->operation < OPC_FN_LT || n->operation > OPC_FN_NE) &&
                    opc_same_expression(p->tree, place, n->child) &&
                    !opc_has_effects(p->tree, value);
    const char *spelling = compound ? opc_operations[n->operation].spelling : "";
    value = compound ? p->tree->node[n->child].next : value;
    const opc_node *step = &p->tree->node[value];
    print_expression(p, place, LOOSEST);
    if (compound && strchr("+-", *spelling) && step->kind == OPC_NODE_LITERAL && step->value == 1 &&
        !opc_is_real(step->type.scalar) && step->type.width == 1) {
        SAY("%s%s", spelling, spelling);
        return;
    }
    SAY(" %s= ", spelling);
    print_expression(p, value, LOOSEST);
}

/* A statement that can stand in the head of a loop, without its semicolon. */
static void print_simple(printer *p, opc_ref ref)
{
    const opc_node *n = &p->tree->node[ref];
    if (!ref)
        return;
    if (n->kind == OPC_NODE_ASSIGN) {
        print_assignment(p, n->child);
        return;
    }
    if (n->kind == OPC_NODE_DECLARE) {
        declare(p, (int)n->value);
        SAY("%s", n->child ? " = " : "");
    }
    print_list(p, n->child);
}

static void indent(printer *p, int less)
{
    SAY("%*s", 4 * (p->depth - less), "");
}

static void print_statement(printer *p, opc_ref ref);

static void print_statements(printer *p, opc_ref block)
{
    int visible = p->visible;
    p->depth++;
    OPC_EACH_CHILD (p->tree, block, child)
        print_statement(p, child);
    p->depth--;
    p->visible = visible;
}

static bool is_copy(const opc_tree *tree, const opc_node *statement)
{
    const opc_node *n = &tree->node[statement->child];
    return statement->kind == OPC_NODE_EFFECT && n->kind == OPC_NODE_OPERATION &&
           n->operation == OPC_FN_ASYNC_COPY;
}

static bool needs_braces(const opc_tree *tree, opc_ref block)
{
    const opc_node *n = &tree->node[tree->node[block].child];
    return !tree->node[block].child || n->next || is_copy(tree, n) ||
           !(n->kind == OPC_NODE_ASSIGN || n->kind == OPC_NODE_EFFECT || n->kind >= OPC_NODE_GOTO);
}

/* With braces, it leaves the line open after the last. */
static void print_body(printer *p, opc_ref block, bool braces)
{
    SAY("%s\n", braces ? " {" : "");
    print_statements(p, block);
    if (braces) {
        indent(p, 0);
        SAY("}");
    }
}

static void print_head(printer *p, const char *word, opc_ref condition)
{
    SAY("%s (", word);
    print_expression(p, condition, LOOSEST);
    SAY(")");
}

static void print_if(printer *p, opc_ref ref)
{
    opc_ref then = opc_child(p->tree, ref, 1), otherwise = opc_child(p->tree, ref, 2);
    bool has_else = p->tree->node[otherwise].child;
    bool braces = needs_braces(p->tree, then) || (has_else && needs_braces(p->tree, otherwise));
    print_head(p, "if", p->tree->node[ref].child);
    print_body(p, then, braces);
    if (has_else) {
        SAY("%*selse", braces ? 1 : 4 * p->depth, "");
        print_body(p, otherwise, braces);
    }
    SAY("%s", braces ? "\n" : "");
}

static void print_for(printer *p, opc_ref ref)
{
    const opc_node *node = p->tree->node;
    opc_ref start = node[ref].child, condition = node[start].next, step = node[condition].next;
    int visible = p->visible;
    if (!node[start].child && !node[step].child) {
        print_head(p, "while", condition);
    } else {
        SAY("for (");
        print_simple(p, node[start].child);
        SAY("; ");
        print_expression(p, condition, LOOSEST);
        SAY("%s", node[step].child ? "; " : ";");
        print_simple(p, node[step].child);
        SAY(")");
    }
    bool braces = needs_braces(p->tree, node[step].next);
    print_body(p, node[step].next, braces);
    SAY("%s", braces ? "\n" : "");
    p->visible = visible;
}

static bool is_unrolled(const opc_node *n)
{
    return (n->kind == OPC_NODE_FOR || n->kind == OPC_NODE_DO) && n->value;
}

/* C lets only a statement follow a label: no declaration, pragma or brace. */
static void print_label(printer *p, const opc_node *n)
{
    const opc_node *next = &p->tree->node[n->next];
    if (n->kind == OPC_NODE_LABEL)
        SAY("label_%d:", (int)n->value);
    else
        SAY(n->value == OPC_DEFAULT_CASE ? "default:" : "case %" PRId64 ":", n->value);
    SAY("%s\n", !n->next || next->kind == OPC_NODE_DECLARE || is_unrolled(next) ? ";" : "");
}

static void print_statement(printer *p, opc_ref ref)
{
    const opc_node *n = &p->tree->node[ref];
    indent(p, n->kind == OPC_NODE_LABEL || n->kind == OPC_NODE_CASE);
    if (is_unrolled(n)) {
        SAY(n->value > 0 ? "#pragma unroll %d\n" : "#pragma unroll\n", (int)n->value);
        indent(p, 0);
    }
    switch (n->kind) {
    case OPC_NODE_BLOCK:
        SAY("{\n");
        print_statements(p, ref);
        indent(p, 0);
        SAY("}\n");
        return;
    case OPC_NODE_IF: print_if(p, ref); return;
    case OPC_NODE_FOR: print_for(p, ref); return;
    case OPC_NODE_SWITCH:
        print_head(p, "switch", n->child);
        print_body(p, opc_child(p->tree, ref, 1), true);
        SAY("\n");
        return;
    case OPC_NODE_CASE:
    case OPC_NODE_LABEL: print_label(p, n); return;
    case OPC_NODE_DO:
        SAY("do");
        print_body(p, n->child, true);
        print_head(p, " while", opc_child(p->tree, ref, 1));
        break;
    case OPC_NODE_GOTO: SAY("goto label_%d", (int)n->value); break;
    case OPC_NODE_BREAK: SAY("break"); break;
    case OPC_NODE_CONTINUE: SAY("continue"); break;
    case OPC_NODE_RETURN:
        SAY("%s", n->child ? "return " : "return");
        print_list(p, n->child);
        break;
    default:
        if (is_copy(p->tree, n))
            SAY("event_t copied_%d = ", ref);
        print_simple(p, ref);
        if (is_copy(p->tree, n))
            SAY(";\n%*swait_group_events(1, &copied_%d)", 4 * p->depth, "", ref);
    }
    SAY(";\n");
}

static void print_signature(printer *p, const opc_function *f)
{
    if (f->requires_local_size)
        SAY("__attribute__((reqd_work_group_size(%zu, %zu, %zu)))\n", f->local[0],
            f->dimensions > 1 ? f->local[1] : 1, f->dimensions > 2 ? f->local[2] : 1);
    if (f->sub_group_size)
        SAY("__attribute__((intel_reqd_sub_group_size(%d)))\n", f->sub_group_size);
    if (f->inlining)
        SAY("__attribute__((%s)) ", f->inlining == OPC_INLINE_NEVER ? "noinline" : "always_inline");
    SAY("%s", f->dimensions ? "kernel " : "");
    print_type(p, f->result, "");
    SAY(" %s(", f->name);
    int count = 0;
    OPC_EACH_CHILD (p->tree, f->parameters, parameter) {
        SAY("%s", !count ? "" : count % 5 ? ", " : ",\n        ");
        declare(p, (int)p->tree->node[parameter].value);
        count++;
    }
    SAY("%s)\n", count ? "" : "void");
}

/* After the helpers that it calls. */
static void print_function(printer *p, int number, bool *printed)
{
    const opc_tree *tree = p->tree;
    const opc_function *f = &tree->function[number];
    if (printed[number] || !f->body)
        return;
    printed[number] = true;
    for (int i = 0; i < tree->function_count; i++)
        if (!printed[i] && opc_tree_holds(tree, f->body, OPC_NODE_CALL, i))
            print_function(p, i, printed);
    int visible = p->visible;
    mentions m = {0};
    note(tree, f->body, &m);
    print_signature(p, f);
    SAY("{\n");
    for (int i = 0; i < tree->variable_count; i++)
        if (m.variable[i] && tree->variable[i].space == OPC_LOCAL) {
            SAY("    ");
            declare(p, i);
            SAY(";\n");
        }
    print_statements(p, f->body);
    SAY("}\n");
    p->visible = visible;
}

static void print_types_and_tables(printer *p, const mentions *m)
{
    const opc_tree *tree = p->tree;
    for (const opc_struct *s = tree->structure; s < tree->structure + tree->struct_count; s++) {
        if (!m->structure[s - tree->structure])
            continue;
        SAY("typedef struct {");
        for (int i = 0; i < s->count; i++) {
            SAY(" ");
            print_type(p, s->member[i].type, "");
            SAY(" %s;", s->member[i].name);
        }
        SAY(" } %s;\n", s->name);
    }
    for (int i = 0; i < tree->variable_count; i++) {
        if (!m->variable[i] || !tree->variable[i].table)
            continue;
        declare(p, i);
        SAY(" = {");
        OPC_EACH_CHILD (tree, tree->variable[i].table, entry) {
            print_literal(p, &tree->node[entry], true);
            SAY("%s", tree->node[entry].next ? ", " : "};\n");
        }
    }
}

void opc_tree_print(FILE *out, const opc_tree *tree)
{
    printer *p = &(printer){.out = out, .tree = tree};
    mentions m = {0};
    for (int i = 0; i < tree->function_count; i++)
        if (tree->function[i].body) {
            note_type(tree, tree->function[i].result, &m);
            note(tree, tree->function[i].parameters, &m);
            note(tree, tree->function[i].body, &m);
        }
    if (m.half)
        SAY("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    if (m.sub_groups)
        SAY("#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n");
    if (m.sampler)
        SAY("constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | "
            "CLK_FILTER_NEAREST;\n");
    print_types_and_tables(p, &m);
    bool printed[OPC_MAX_FUNCTIONS] = {0};
    for (int i = 0; i < tree->function_count; i++)
        print_function(p, i, printed);
}
