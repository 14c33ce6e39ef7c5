/* Writes a tree as OpenCL C that a person can read. */
#include <inttypes.h>

#include "ocl/generator/printer.h"

/* What a function, or the whole program, mentions. */
typedef struct {
    bool variable[OPC_MAX_VARIABLES], structure[OPC_MAX_STRUCTS];
    bool half, sub_groups, sampler;
} mentions;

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

static void declare(opc_printer *p, int variable)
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
    opc_print_type(p, v->type, qualifiers[v->is_const + 2 * v->is_volatile]);
    SAY("%s", v->is_restrict ? "restrict " : v->type.pointer ? "" : " ");
    opc_print_name(p, variable);
    if (v->length)
        SAY("[%d]", v->length);
}

static void print_assignment(opc_printer *p, opc_ref place)
{
    opc_ref value = p->tree->node[place].next;
    const opc_node *n = &p->tree->node[value];
    bool compound = opc_is_operator(n) && n->operation >= OPC_FN_MUL && n->operation <= OPC_FN_OR &&
                    (n->operation < OPC_FN_LT || n->operation > OPC_FN_NE) &&
                    opc_same_expression(p->tree, place, n->child) &&
                    !opc_has_effects(p->tree, value);
    const char *spelling = compound ? opc_operations[n->operation].spelling : "";
    value = compound ? p->tree->node[n->child].next : value;
    const opc_node *step = &p->tree->node[value];
    opc_print_expression(p, place, OPC_LOOSEST);
    if (compound && strchr("+-", *spelling) && step->kind == OPC_NODE_LITERAL && step->value == 1 &&
        !opc_is_real(step->type.scalar) && step->type.width == 1) {
        SAY("%s%s", spelling, spelling);
        return;
    }
    SAY(" %s= ", spelling);
    opc_print_expression(p, value, OPC_LOOSEST);
}

/* A statement that can stand in the head of a loop, without its semicolon. */
static void print_simple(opc_printer *p, opc_ref ref)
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
    opc_print_list(p, n->child);
}

static void indent(opc_printer *p, int less)
{
    SAY("%*s", 4 * (p->depth - less), "");
}

static void print_statement(opc_printer *p, opc_ref ref);

static void print_statements(opc_printer *p, opc_ref block)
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
static void print_body(opc_printer *p, opc_ref block, bool braces)
{
    SAY("%s\n", braces ? " {" : "");
    print_statements(p, block);
    if (braces) {
        indent(p, 0);
        SAY("}");
    }
}

static void print_head(opc_printer *p, const char *word, opc_ref condition)
{
    SAY("%s (", word);
    opc_print_expression(p, condition, OPC_LOOSEST);
    SAY(")");
}

static void print_if(opc_printer *p, opc_ref ref)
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

static void print_for(opc_printer *p, opc_ref ref)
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
        opc_print_expression(p, condition, OPC_LOOSEST);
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
static void print_label(opc_printer *p, const opc_node *n)
{
    const opc_node *next = &p->tree->node[n->next];
    if (n->kind == OPC_NODE_LABEL)
        SAY("label_%d:", (int)n->value);
    else
        SAY(n->value == OPC_DEFAULT_CASE ? "default:" : "case %" PRId64 ":", n->value);
    SAY("%s\n", !n->next || next->kind == OPC_NODE_DECLARE || is_unrolled(next) ? ";" : "");
}

static void print_statement(opc_printer *p, opc_ref ref)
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
        opc_print_list(p, n->child);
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

static void print_signature(opc_printer *p, const opc_function *f)
{
    if (f->requires_local_size)
        SAY("__attribute__((reqd_work_group_size(%zu, %zu, %zu)))\n", f->local[0],
            f->dimensions > 1 ? f->local[1] : 1, f->dimensions > 2 ? f->local[2] : 1);
    if (f->sub_group_size)
        SAY("__attribute__((intel_reqd_sub_group_size(%d)))\n", f->sub_group_size);
    if (f->inlining)
        SAY("__attribute__((%s)) ", f->inlining == OPC_INLINE_NEVER ? "noinline" : "always_inline");
    SAY("%s", f->dimensions ? "kernel " : "");
    opc_print_type(p, f->result, "");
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
static void print_function(opc_printer *p, int number, bool *printed)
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

static void print_types_and_tables(opc_printer *p, const mentions *m)
{
    const opc_tree *tree = p->tree;
    for (const opc_struct *s = tree->structure; s < tree->structure + tree->struct_count; s++) {
        if (!m->structure[s - tree->structure])
            continue;
        SAY("typedef struct {");
        for (int i = 0; i < s->count; i++) {
            SAY(" ");
            opc_print_type(p, s->member[i].type, "");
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
            opc_print_literal(p, &tree->node[entry], true);
            SAY("%s", tree->node[entry].next ? ", " : "};\n");
        }
    }
}

void opc_tree_print(FILE *out, const opc_tree *tree)
{
    opc_printer *p = &(opc_printer){.out = out, .tree = tree};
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
