#include "conformance/report/rules.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "conformance/report/escape.h"
#include "conformance/report/map.h"
#include "conformance/report/names.h"
#include "conformance/report/run.h"
#include "conformance/report/severity.h"
#include "conformance/report/wrong_inputs.h"

#define KEYWORD "rule"
#define BLANKS " \t"

bool opc_is_rule(const char *line)
{
    return !strncasecmp(line, KEYWORD, strlen(KEYWORD)) && strchr(BLANKS, line[strlen(KEYWORD)]);
}

void opc_put_rule_word(FILE *out, const char *name, const char *value)
{
    const char *quote = strpbrk(value, " '#") ? "\"" : "";
    fprintf(out, " %s=%s", name, quote);
    for (char *rest = strdupa(value); *rest;) {
        size_t length = strcspn(rest, "\"\\");
        char special = rest[length];
        rest[length] = '\0';
        opc_put(out, OPC_FOR_TERMINAL, rest);
        if (special)
            fprintf(out, "\\x%02x", special);
        rest += length + (special != '\0');
    }
    fputs(quote, out);
}

/* Cuts the next word off `*rest`. */
static opc_status take_word(char **rest, opc_condition *word)
{
    static const char *const signs[] = {"=", "!=", ">=", "<="};
    char *name = *rest, *value = name + strcspn(name, "=!<>" BLANKS);
    size_t relation = 0;
    while (strncmp(value, signs[relation], strlen(signs[relation])) != 0)
        if (++relation == (size_t)OPC_COUNT(signs))
            return opc_fail("'%.*s' is not of the form NAME=VALUE; put quotes round a value that "
                            "has spaces",
                            (int)strcspn(name, BLANKS), name);
    *value = '\0';
    value += strlen(signs[relation]);
    bool quoted = *value == '"' || *value == '\'';
    char *end = quoted ? strchr(value + 1, *value) : value + strcspn(value, BLANKS);
    if (!end || (quoted && !strchr(BLANKS, end[1])))
        return opc_fail("the quotes round the value of %s do not end with it", name);
    *rest = end + (*end != '\0');
    *end = '\0';
    opc_unescape(value += quoted);
    for (char *at = name; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    *word = (opc_condition){name, value, (opc_relation)relation};
    return OPC_OK;
}

static opc_status check_examples(const char *examples)
{
    char *rest = strdupa(examples);
    for (char *example; (example = strsep(&rest, ","));) {
        opc_check_name name;
        OPC_TRY(opc_check_name_read(example, &name));
        OPC_TRY(opc_check_name_validate(&name));
        if (name.device)
            return opc_fail("an example names no device; the rule's driver= or device= does");
    }
    return OPC_OK;
}

static opc_status add_condition(opc_rule *rule, const opc_condition *word)
{
    OPC_TRY(opc_condition_check(word));
    opc_condition *all = opc_make_room(rule->condition, (size_t)rule->conditions, sizeof *all);
    if (!all)
        return opc_no_memory();
    rule->condition = all;
    all[rule->conditions++] = *word;
    if (!strcmp(word->name, "function") && word->relation == OPC_IS)
        for (int p = OPC_NEG; p < OPC_PRIMITIVES; p++)
            rule->functions |= (uint64_t)opc_is_among(word->values, opc_primitives[p].name) << p;
    if (strcmp(word->name, "input") != 0)
        return OPC_OK;
    if (word->relation != OPC_IS || rule->inputs)
        return opc_fail("a rule has one input=, and no input!=");
    for (int kind = 0; kind < OPC_INPUT_KINDS; kind++)
        rule->inputs |= (unsigned)opc_is_among(word->values, opc_input_kind_names[kind]) << kind;
    return OPC_OK;
}

static opc_status add_word(opc_rule *rule, const opc_condition *word)
{
    if (!strcmp(word->name, "ulp")) {
        float bound;
        if (word->relation != OPC_AT_MOST || !opc_parse_real(word->values, &bound) || bound < 0)
            return opc_fail("the largest error is written as in ulp<=16");
        rule->ulp = opc_parse_double(word->values);
        return OPC_OK;
    }
    const char **text = !strcmp(word->name, "note")      ? &rule->note
                        : !strcmp(word->name, "link")    ? &rule->link
                        : !strcmp(word->name, "example") ? &rule->examples
                                                         : NULL;
    if (!text)
        return add_condition(rule, word);
    if (word->relation != OPC_IS || *text)
        return opc_fail("a rule has one %s=", word->name);
    *text = word->values;
    return text == &rule->examples ? check_examples(word->values) : OPC_OK;
}

static const char *values_of(const opc_rule *rule, const char *name)
{
    for (int i = 0; i < rule->conditions; i++)
        if (rule->condition[i].relation == OPC_IS && !strcmp(rule->condition[i].name, name))
            return rule->condition[i].values;
    return NULL;
}

static opc_status read_words(opc_rule *rule)
{
    char *rest = rule->words + strlen(KEYWORD);
    while (*(rest += strspn(rest, BLANKS)) && *rest != '#') {
        opc_condition word;
        OPC_TRY(take_word(&rest, &word));
        OPC_TRY(add_word(rule, &word));
    }
    return values_of(rule, "status")
               ? OPC_OK
               : opc_fail("a rule must say how its fault shows, as in status=fail or status=crash");
}

static void release_rule(opc_rule *rule)
{
    free(rule->text);
    free(rule->words);
    free(rule->condition);
}

opc_status opc_rules_add(opc_rules *rules, const char *line, int64_t number)
{
    if (rules->count == OPC_MAX_RULES)
        return opc_fail("the rules are past the limit of %d", OPC_MAX_RULES);
    opc_rule *all = opc_make_room(rules->item, (size_t)rules->count, sizeof *all);
    if (!all)
        return opc_no_memory();
    rules->item = all;
    opc_rule *rule = &all[rules->count];
    *rule = (opc_rule){strdup(line), strdup(line), number, .ulp = INFINITY};
    opc_status status = rule->text && rule->words ? read_words(rule) : opc_no_memory();
    if (status == OPC_OK)
        rules->count++;
    else
        release_rule(rule);
    return status;
}

void opc_rules_release(opc_rules *rules)
{
    for (int i = 0; i < rules->count; i++)
        release_rule(&rules->item[i]);
    free(rules->item);
    *rules = (opc_rules){0};
}

/* Unless it names one, a rule is not about the host's tiers, whose faults are opcert's own. */
bool opc_rule_is_about(const opc_rule *rule, const json_t *run, const json_t *device)
{
    for (int i = 0; i < rule->conditions; i++)
        if (opc_is_among("driver,device", rule->condition[i].name) &&
            !opc_condition_holds(&rule->condition[i], &(opc_occurrence){.device = device}))
            return false;
    return values_of(rule, "device") || !opc_is_host(device) || !opc_run_has_driver(run);
}

static bool meets(const opc_rule *rule, const json_t *run, const opc_occurrence *o, bool symptom)
{
    for (int i = 0; i < rule->conditions; i++)
        if ((symptom || !opc_is_about_symptom(&rule->condition[i])) &&
            !opc_condition_holds(&rule->condition[i], o))
            return false;
    return opc_rule_is_about(rule, run, o->device);
}

/* Damage to memory outside the output is excused only by a rule that names it. */
static bool allows_damage(const opc_rule *rule, const opc_check *check)
{
    static const opc_fault damage[] = {OPC_DIRTY_PADDING, OPC_INPUT_CHANGED, OPC_OUT_OF_BOUNDS};
    const char *causes = values_of(rule, "cause");
    for (int i = 0; i < OPC_COUNT(damage); i++) {
        const char *name = opc_fault_name(damage[i]);
        bool done = (check->cause && !strcmp(check->cause, name)) ||
                    (damage[i] == OPC_DIRTY_PADDING && opc_also_dirties_padding(check));
        if (done && !(causes && opc_is_among(causes, name)))
            return false;
    }
    return true;
}

bool opc_rule_bounds_error(const opc_rule *rule, const opc_case *c)
{
    for (int i = 0; i < c->post.count; i++) {
        const opc_post *step = &c->post.step[i];
        bool is_output =
            i == c->post.count - 1 && opc_function_find(opc_posts[step->kind].name) >= 0;
        if (opc_functions_of_step(step) & rule->functions && !is_output)
            return false;
    }
    return true;
}

static bool explains(const opc_rule *rule, const opc_input_kinds *kinds)
{
    uint64_t functions = rule->functions ? rule->functions : UINT64_C(1) << OPC_RESULT;
    for (int p = 0; p < OPC_PRIMITIVES; p++)
        if (functions >> p & 1 && kinds->of[p] & rule->inputs)
            return true;
    return false;
}

static int use_only(opc_rules *rules, int number)
{
    for (int i = 0; i < rules->count; i++)
        rules->item[i].used = i == number - 1;
    return number;
}

int opc_rules_excuse(opc_rules *rules, const json_t *run, const opc_occurrence *o)
{
    opc_wrong_inputs inputs = opc_wrong_inputs_read(o->check->wrong_inputs);
    unsigned all = (1u << inputs.count) - 1, explained = 0;
    int first = 0, parts = 0;
    for (int i = 0; i < rules->count; i++) {
        opc_rule *rule = &rules->item[i];
        rule->used = false;
        if (!meets(rule, run, o, true) || !allows_damage(rule, o->check))
            continue;
        unsigned sets = rule->inputs ? 0 : all;
        for (int set = 0; set < inputs.count; set++)
            sets |= (unsigned)explains(rule, &inputs.set[set]) << set;
        bool small = opc_error_of(o->check) <= rule->ulp || !opc_rule_bounds_error(rule, o->c);
        if (sets == all && (sets || !rule->inputs) && small)
            return use_only(rules, i + 1);
        /* Where two faults meet, the largest error may be either's. */
        if (sets && sets != all) {
            rule->used = true;
            explained |= sets;
            first = parts++ ? first : i + 1;
        }
    }
    return parts && explained == all ? first : use_only(rules, 0);
}

static bool is_example(const opc_rule *rule, const opc_check *check)
{
    if (!rule->examples || !strcasestr(rule->examples, check->id))
        return false;
    char *rest = strdupa(rule->examples);
    opc_check_name name;
    for (char *example; (example = strsep(&rest, ","));)
        if (opc_check_name_read(example, &name) == OPC_OK && opc_check_name_fits(&name, check))
            return true;
    return false;
}

int opc_rules_count(opc_rules *rules, const json_t *run, const opc_occurrence *o)
{
    int first = opc_is_failure(o->check->status) ? opc_rules_excuse(rules, run, o) : 0;
    for (int i = 0; i < rules->count; i++) {
        opc_rule *rule = &rules->item[i];
        rule->excused += first && rule->used;
        rule->example_passed |= o->check->status == OPC_PASS && is_example(rule, o->check) &&
                                meets(rule, run, o, false);
    }
    return first;
}
