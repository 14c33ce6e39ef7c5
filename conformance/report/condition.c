#include "conformance/report/condition.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "conformance/cases/level.h"
#include "conformance/report/evidence.h"
#include "conformance/report/run.h"
#include "conformance/report/wrong_inputs.h"

#define KERNEL "kernel."

/* Letter case makes no difference, and _ may stand for a space. */
static bool is_same(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length; i++, b++)
        if (!*b || tolower((unsigned char)(a[i] == '_' ? ' ' : a[i])) !=
                       tolower((unsigned char)(*b == '_' ? ' ' : *b)))
            return false;
    return !*b;
}

static bool same(const char *a, const char *b)
{
    return b && is_same(a, b, strlen(a));
}

bool opc_is_among(const char *values, const char *word)
{
    for (const char *at = values; word; at += strcspn(at, ",") + 1) {
        if (is_same(at, word, strcspn(at, ",")))
            return true;
        if (!strchr(at, ','))
            break;
    }
    return same(values, word);
}

bool opc_names_driver(const char *words, const json_t *device)
{
    char driver[512];
    snprintf(driver, sizeof driver, "%s %s", opc_field(device, "platform"),
             opc_field(device, "driver_version"));
    size_t length = strlen(words);
    return length && !strncasecmp(driver, words, length) && !isalnum((unsigned char)driver[length]);
}

/* Each test takes one alternative. Given no occurrence, it says whether any could have it. */

static bool is_driver(const opc_occurrence *o, const char *value)
{
    return !o || opc_names_driver(value, o->device);
}

static bool is_device(const opc_occurrence *o, const char *value)
{
    return !o || same(value, opc_field(o->device, "name"));
}

static bool is_op(const opc_occurrence *o, const char *value)
{
    const opc_op *op;
    return o ? same(value, o->c->op->name) : opc_op_find(value, &op) == OPC_OK;
}

static bool is_variant(const opc_occurrence *o, const char *value)
{
    return o ? same(value, o->check->variant) : opc_is_variant_name(NULL, value);
}

static bool is_build(const opc_occurrence *o, const char *value)
{
    opc_build build;
    return o ? same(value, o->check->build) : opc_build_find(value, &build);
}

static bool has_sub_groups(const opc_occurrence *o, const char *value)
{
    return !o || same(value, o->check->sub_groups);
}

static bool has_post(const opc_occurrence *o, const char *value)
{
    for (int i = 0; i < (o ? o->c->post.count : opc_post_count); i++)
        if (same(value, opc_posts[o ? o->c->post.step[i].kind : i].name))
            return true;
    return false;
}

static bool calls(const opc_occurrence *o, const char *value)
{
    int function = opc_function_find(value);
    return function >= 0 && (!o || opc_functions_of(o->c) >> function & 1);
}

/* Inputs belong to elements, so the rule judges them; a check as a whole has any. */
static bool has_input(const opc_occurrence *o, const char *value)
{
    for (int kind = 0; kind < OPC_INPUT_KINDS; kind++)
        if (o || same(value, opc_input_kind_names[kind]))
            return true;
    return false;
}

static bool names_type(const char *value, opc_type type)
{
    return same(value, opc_types[type].name) ||
           same(value, opc_is_integer(type) ? "integer" : "float");
}

static bool uses(const opc_occurrence *o, const char *value)
{
    for (opc_type type = 0; type < OPC_TYPES; type++)
        if ((!o || type == o->c->type || type == o->c->dst_type) && names_type(value, type))
            return true;
    return false;
}

static bool is_type(const opc_occurrence *o, const char *value)
{
    return o ? names_type(value, o->c->type) : uses(NULL, value);
}

static bool is_dst_type(const opc_occurrence *o, const char *value)
{
    return o ? names_type(value, o->c->dst_type) : uses(NULL, value);
}

static bool is_in_class(const opc_occurrence *o, const char *value)
{
    for (int op = 0; op < OPC_OPS; op++) {
        const opc_edge_class *classes[OPC_MAX_CLASSES];
        int count = !o || o->c->op == opc_ops[op] ? opc_edge_classes(opc_ops[op], classes) : 0;
        for (int i = 0; i < count; i++)
            if (same(value, classes[i]->name) && (!o || classes[i]->holds(o->c)))
                return true;
    }
    return false;
}

/* What follows `name` in a word of the kernel's line: "" or "=VALUE". NULL if it has none. */
static const char *kernel_word(const opc_occurrence *o, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = o->check->kernel; at && (at = strchr(at, ' '));)
        if (!strncasecmp(++at, name, length) && strchr("= ", at[length]))
            return at + length;
    return NULL;
}

static bool has_choice(const opc_occurrence *o, const char *value)
{
    return !o || kernel_word(o, value);
}

static bool has_status(const opc_occurrence *o, const char *value)
{
    for (opc_outcome status = 0; status < OPC_OUTCOMES; status++)
        if (opc_is_failure(status) && (!o || status == o->check->status) &&
            same(value, opc_outcome_names[status]))
            return true;
    return false;
}

static bool has_cause(const opc_occurrence *o, const char *value)
{
    return !o || same(value, o->check->cause) || same(value, opc_symptom(o->check));
}

static bool has_message(const opc_occurrence *o, const char *value)
{
    return !o || (o->check->reason && strstr(o->check->reason, value)) ||
           strstr(opc_failure_kind_of(o->check).text, value);
}

static const struct {
    const char *name;
    bool (*test)(const opc_occurrence *o, const char *value);
    bool is_text, is_symptom; /* a text may hold commas, and so has no alternatives */
} facts[] = {
    {"driver", .test = is_driver},
    {"device", is_device, .is_text = true},
    {"op", .test = is_op},
    {"variant", .test = is_variant},
    {"build", .test = is_build},
    {"sub_groups", .test = has_sub_groups},
    {"post", .test = has_post},
    {"function", .test = calls},
    {"input", .test = has_input},
    {"uses", .test = uses},
    {"type", .test = is_type},
    {"dst_type", .test = is_dst_type},
    {"class", .test = is_in_class},
    {"kernel", .test = has_choice},
    {"status", has_status, .is_symptom = true},
    {"cause", has_cause, .is_symptom = true},
    {"message", has_message, .is_text = true, .is_symptom = true},
};

static int find_fact(const char *name)
{
    for (int i = 0; i < OPC_COUNT(facts); i++)
        if (!strcmp(facts[i].name, name))
            return i;
    return -1;
}

bool opc_is_about_symptom(const opc_condition *condition)
{
    int fact = find_fact(condition->name);
    return fact >= 0 && facts[fact].is_symptom;
}

static bool is_measure(const char *name)
{
    return opc_is_among("terms,outputs,rank", name);
}

static bool is_of_kernel(const char *name)
{
    return !strncmp(name, KERNEL, strlen(KERNEL)) && name[strlen(KERNEL)];
}

/* NaN if the occurrence has no such number. */
static double number_of(const opc_occurrence *o, const char *name)
{
    const opc_shape *shape = &o->c->dst.shape;
    if (is_measure(name))
        return (double)(*name == 't'   ? o->c->terms
                        : *name == 'o' ? opc_elements(shape)
                                       : shape->rank);
    const char *rest = is_of_kernel(name) ? kernel_word(o, name + strlen(KERNEL)) : NULL;
    if (rest)
        return *rest == '=' && isdigit((unsigned char)rest[1]) ? strtod(rest + 1, NULL) : NAN;
    const opc_key *key = opc_key_find(o->c->op, name);
    return key && (key->kind == OPC_KEY_INT || key->kind == OPC_KEY_REAL)
               ? opc_key_number(o->c, key)
               : NAN;
}

/* Both values are written out, so that any spelling of one is equal. "*" is any but the default. */
static bool key_is(const opc_key *key, const opc_case *c, const char *value)
{
    if (!strcmp(value, "*"))
        return !c || !opc_key_is_default(c, key);
    char *lower = strdupa(value), spelt[2][OPC_MAX_LINE];
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    opc_case other = {0};
    if (opc_key_parse(key, lower, (char *)&other + key->offset) != OPC_OK)
        return false;
    for (int i = 0; i < 2 && c; i++) {
        opc_text text = opc_text_over(spelt[i], sizeof spelt[i]);
        opc_text_add_key(&text, key, opc_key_field(i ? c : &other, key));
    }
    return !c || !strcmp(spelt[0], spelt[1]);
}

/* Of the occurrence's op; or, with none, of the first op whose key can have the value, if any. */
static const opc_key *find_key(const opc_occurrence *o, const char *name, const char *value)
{
    for (int op = 0; op < OPC_OPS; op++) {
        const opc_key *key = opc_key_find(opc_ops[op], name);
        if (key && (o ? o->c->op == opc_ops[op] : !value || key_is(key, NULL, value)))
            return key;
    }
    return NULL;
}

static bool has_value(const opc_occurrence *o, const char *name, const char *value)
{
    int fact = find_fact(name);
    int64_t number;
    if (fact >= 0)
        return facts[fact].test(o, value);
    if (is_measure(name))
        return opc_parse_int(value, &number) && (!o || number_of(o, name) == (double)number);
    if (is_of_kernel(name)) {
        const char *rest = o ? kernel_word(o, name + strlen(KERNEL)) : NULL;
        return !o || (rest && *rest == '=' && is_same(rest + 1, value, strcspn(rest + 1, " ")));
    }
    const opc_key *key = find_key(o, name, value);
    return key && (!o || key_is(key, o->c, value));
}

/* What parts the alternatives: nothing, if one value may hold commas. */
static const char *separator_of(const char *name)
{
    int fact = find_fact(name);
    const opc_key *key = fact < 0 ? find_key(NULL, name, NULL) : NULL;
    bool is_list = key && (key->kind == OPC_KEY_SHAPES || key->kind == OPC_KEY_SPATIALS ||
                           key->kind == OPC_KEY_NUMBERS);
    return is_list || (fact >= 0 && facts[fact].is_text) ? "" : ",";
}

opc_status opc_condition_check(const opc_condition *condition)
{
    const char *name = condition->name;
    const opc_key *key = find_key(NULL, name, NULL);
    if (find_fact(name) < 0 && !is_measure(name) && !is_of_kernel(name) && !key)
        return opc_fail("'%s' is neither a word of rules nor a key of cases; docs/known-faults.md "
                        "lists the words",
                        name);
    if (condition->relation >= OPC_AT_LEAST) {
        float number;
        if (!is_measure(name) && !is_of_kernel(name) &&
            !(key && (key->kind == OPC_KEY_INT || key->kind == OPC_KEY_REAL)))
            return opc_fail("%s is not a number, so it takes = or !=", name);
        return opc_parse_real(condition->values, &number)
                   ? OPC_OK
                   : opc_fail("%s: '%s' is not a number", name, condition->values);
    }
    char *rest = strdupa(condition->values);
    for (const char *value; (value = strsep(&rest, separator_of(name)));)
        if (!*value || !has_value(NULL, name, value))
            return opc_fail("no failure has %s '%s'", name, value);
    return OPC_OK;
}

bool opc_condition_holds(const opc_condition *condition, const opc_occurrence *o)
{
    if (condition->relation >= OPC_AT_LEAST) {
        double excess = number_of(o, condition->name) - opc_parse_double(condition->values);
        return condition->relation == OPC_AT_LEAST ? excess >= 0 : excess <= 0;
    }
    char *rest = strdupa(condition->values);
    bool found = false;
    for (const char *value; !found && (value = strsep(&rest, separator_of(condition->name)));)
        found = has_value(o, condition->name, value);
    return found == (condition->relation == OPC_IS);
}
