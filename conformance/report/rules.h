/*
 * Known-fault rules. A rule is a line that says what triggers a fault and how it shows:
 *
 *     rule driver="Acme 2.1" function=tanh input=inf status=fail cause="wrong value" ulp<=16
 */
#ifndef OPC_RULES_H
#define OPC_RULES_H

#include <stdio.h>

#include "conformance/report/condition.h"

#define OPC_MAX_RULES 10000

typedef struct {
    char *text;  /* as it was written */
    char *words; /* the same cut up, which the strings below lie in */
    int64_t line;
    opc_condition *condition;
    int conditions;
    const char *note, *link, *examples; /* each may be NULL */
    double ulp;                         /* the largest error that it excuses */
    uint64_t functions;                 /* a bit for each primitive */
    unsigned inputs;                    /* a bit for each opc_input_kind */

    bool used;           /* by the last call of opc_rules_excuse() */
    int64_t excused;     /* counted by opc_rules_count() */
    bool example_passed; /* the same */
} opc_rule;

/* A zeroed one is empty. */
typedef struct {
    opc_rule *item;
    int count;
} opc_rules;

bool opc_is_rule(const char *line);
opc_status opc_rules_add(opc_rules *rules, const char *line, int64_t number);
void opc_rules_release(opc_rules *rules);

/*
 * The first rule that has a part in excusing a failure, counted from 1, or 0. It takes several if
 * some wrong elements have the inputs of one, and the rest those of another.
 */
int opc_rules_excuse(opc_rules *rules, const json_t *run, const opc_occurrence *occurrence);

/* The same for any check, which the rules also count. */
int opc_rules_count(opc_rules *rules, const json_t *run, const opc_occurrence *occurrence);

/* Whether the rule is about this device of the run. */
bool opc_rule_is_about(const opc_rule *rule, const json_t *run, const json_t *device);

/* Whether the check's error is that of the rule's fault, which no later step has magnified. */
bool opc_rule_bounds_error(const opc_rule *rule, const opc_case *c);

/* The fault seems to be gone: its example passed, and nothing else showed it. */
static inline bool opc_rule_is_stale(const opc_rule *rule)
{
    return rule->example_passed && !rule->excused;
}

/* Writes ` NAME=VALUE`, with quotes if it needs them. */
void opc_put_rule_word(FILE *out, const char *name, const char *value);

#endif
