/*
 * Each finding gives a draft of a rule. Every failure is then offered to the drafts, and one that
 * none takes gets a narrow draft of its own. A draft's statuses, causes and largest error become
 * those of the failures that it took.
 */
#include "conformance/report/known_faults.h"

#include <math.h>
#include <stdlib.h>

#include "conformance/report/folder.h"
#include "conformance/report/map.h"
#include "conformance/report/run.h"
#include "conformance/report/severity.h"
#include "datasets/lines.h"

/* A value that is off by so many steps has no right digit, and its error is chance. */
#define GROSS_ERROR 0x1p24
#define LONGEST_MESSAGE 120

typedef struct {
    char *trigger;
    const opc_finding *finding; /* or NULL */
    int64_t failures;
    unsigned statuses;
    json_t *causes;  /* as keys */
    double error;    /* infinite if it says nothing of the fault */
    json_t *example; /* a check, or NULL */
} draft;

typedef struct {
    const opc_summary *summary;
    opc_rules *earlier;
    opc_rules rules;
    draft *draft; /* one for each of `rules` */
    opc_case c;
} writer;

static const json_t *device_of(const writer *w, const opc_check *check)
{
    return opc_run_device(w->summary->run, opc_run_find_device(w->summary->run, check->device));
}

/* The platform alone, where that is enough: a rule should outlive the driver's version number. */
static void put_driver(FILE *out, const json_t *run, const json_t *device)
{
    const char *platform = opc_field(device, "platform");
    int namesakes = 0;
    for (int i = 0; i < opc_run_devices(run); i++)
        namesakes += opc_names_driver(platform, opc_run_device(run, i));
    if (namesakes == 1 && !strchr(platform, ','))
        opc_put_rule_word(out, "driver", platform);
    else
        opc_put_rule_word(out, "device", opc_field(device, "name"));
}

/* An assertion ends in what it asserts, and a compiler's error starts with what it means. */
static void put_message(FILE *out, const opc_check *check)
{
    opc_failure_kind kind = opc_failure_kind_of(check);
    char *message = kind.text + strnlen(opc_symptom(check), 64) + 1;
    size_t length = strlen(message);
    if (length > LONGEST_MESSAGE && opc_assertion_of(check))
        message += length - LONGEST_MESSAGE;
    else if (length > LONGEST_MESSAGE)
        message[LONGEST_MESSAGE] = '\0';
    if (*message)
        opc_put_rule_word(out, "message", message);
}

static void put_choices(FILE *out, const char *kernel)
{
    char *rest = strdupa(kernel);
    strsep(&rest, " ");
    for (char *value; (value = strsep(&rest, " "));) {
        char name[128];
        const char *word = strsep(&value, "=");
        snprintf(name, sizeof name, "kernel.%s", word);
        if (strcmp(word, "seed") != 0)
            opc_put_rule_word(out, value ? name : "kernel", value ? value : word);
    }
}

/* For a failure that nothing is known to set apart: its kernel, or its op and types. */
static void put_narrow_words(FILE *out, const opc_case *c, const opc_check *check)
{
    if (!check->kernel) {
        opc_put_rule_word(out, "op", c->op->name);
        opc_put_rule_word(out, "type", opc_types[c->type].name);
        opc_put_rule_word(out, "dst_type", opc_types[c->dst_type].name);
        for (int i = 0; i < c->post.count; i++)
            opc_put_rule_word(out, "post", opc_posts[c->post.step[i].kind].name);
    }
    opc_put_rule_word(out, "variant", check->variant);
    if (check->kernel)
        put_choices(out, check->kernel);
}

/* With no `conditions`, the draft is a narrow one for the writer's case. */
static opc_status add_draft(writer *w, const opc_finding *finding, const char *conditions,
                            const opc_check *check)
{
    draft *drafts = opc_make_room(w->draft, (size_t)w->rules.count, sizeof *drafts);
    w->draft = drafts ? drafts : w->draft;
    char *text;
    size_t length;
    FILE *out = drafts ? open_memstream(&text, &length) : NULL;
    if (!out)
        return opc_no_memory();
    fputs("rule", out);
    put_driver(out, w->summary->run, device_of(w, check));
    if (conditions)
        fprintf(out, " %s", conditions);
    else
        put_narrow_words(out, &w->c, check);
    put_message(out, check);
    long trigger = ftell(out);
    bool wrong = check->status == OPC_FAIL || check->status == OPC_FLAKY;
    opc_put_rule_word(out, "status", wrong ? "fail,flaky" : opc_outcome_names[check->status]);
    char cause[256];
    snprintf(cause, sizeof cause, "%s%s", opc_symptom(check),
             opc_also_dirties_padding(check) ? ",dirty padding" : "");
    if (check->cause && *check->cause && !strchr(check->cause, ','))
        opc_put_rule_word(out, "cause", cause);
    fclose(out);
    opc_status status = opc_rules_add(&w->rules, text, 0);
    text[trigger] = '\0';
    if (status == OPC_OK)
        drafts[w->rules.count - 1] = (draft){text, finding, .causes = json_object()};
    else
        free(text);
    /* A later release's results may hold words that no rule here can say. */
    return status == OPC_INVALID ? OPC_OK : status;
}

/* What reduction left of a generated kernel's choices does trigger the fault. */
static opc_status draft_finding(writer *w, const opc_finding *finding)
{
    if (finding->conditions[0])
        return add_draft(w, finding, finding->conditions, &finding->first);
    json_t *reduction = opc_read_reduction(w->summary->dir, finding->name);
    opc_check check = finding->first;
    const char *reduced = opc_field(reduction, "kernel"), *choices = strchr(reduced, ' ');
    if (choices && strncmp(choices, " seed=", strlen(" seed=")) != 0)
        check.kernel = reduced;
    opc_status status = opc_case_read(check.line, &w->c);
    if (status == OPC_OK)
        status = add_draft(w, finding, NULL, &check);
    json_decref(reduction);
    return status;
}

static void take(draft *d, const opc_rule *rule, const opc_occurrence *o, bool alone)
{
    const opc_check *check = o->check;
    d->failures++;
    d->statuses |= 1u << check->status;
    /* On new cases, such a fault's wrong value may equal the poison by chance. */
    const char *cause = check->kernel || rule->inputs ? opc_symptom(check) : check->cause;
    if (check->cause && *cause && !strchr(cause, ','))
        json_object_set_new(d->causes, cause, json_true());
    if (opc_also_dirties_padding(check))
        json_object_set_new(d->causes, opc_fault_name(OPC_DIRTY_PADDING), json_true());
    if (alone && opc_rule_bounds_error(rule, o->c))
        d->error = fmax(d->error, check->kernel && !rule->inputs ? INFINITY : opc_error_of(check));
    bool shown =
        d->finding && opc_check_key_on(check, NULL) == opc_check_key_on(&d->finding->first, NULL);
    if (alone && check->status != OPC_FLAKY && (!d->example || shown)) {
        json_decref(d->example);
        d->example = opc_check_to_json(check);
    }
}

static opc_status offer(void *context, const opc_check *check)
{
    writer *w = context;
    const json_t *run = w->summary->run;
    if (!opc_is_failure(check->status))
        return OPC_OK;
    OPC_TRY(opc_case_read(check->line, &w->c));
    opc_occurrence o = {device_of(w, check), &w->c, check};
    if (opc_rules_excuse(w->earlier, run, &o))
        return OPC_OK;
    if (!opc_rules_excuse(&w->rules, run, &o)) {
        OPC_TRY(add_draft(w, NULL, NULL, check));
        opc_rules_excuse(&w->rules, run, &o);
    }
    int used = 0;
    for (int i = 0; i < w->rules.count; i++)
        used += w->rules.item[i].used;
    for (int i = 0; i < w->rules.count; i++)
        if (w->rules.item[i].used)
            take(&w->draft[i], &w->rules.item[i], &o, used == 1);
    return OPC_OK;
}

/* Nearly all lines are passes, which are not worth parsing. */
static opc_status read_line(void *reader, char *line, int64_t number)
{
    return strstr(line, "\"status\":\"pass\"") ? OPC_OK : opc_check_read_line(reader, line, number);
}

static void put_rule(FILE *out, const draft *d)
{
    fprintf(out, "\n# %s failure%s", opc_grouped(d->failures).text, opc_plural(d->failures));
    if (d->example)
        opc_putf(out, OPC_FOR_TERMINAL, ", such as %s", opc_field(d->example, "case"));
    fprintf(out, "\n%s", d->trigger);

    char buffer[1024];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    for (int status = 0; status < OPC_OUTCOMES; status++)
        if (d->statuses >> status & 1)
            opc_text_add(&text, text.length ? ",%s" : "%s", opc_outcome_names[status]);
    opc_put_rule_word(out, "status", buffer);
    text = opc_text_over(buffer, sizeof buffer);
    const char *cause;
    json_t *unused;
    json_object_foreach (d->causes, cause, unused)
        opc_text_add(&text, text.length ? ",%s" : "%s", cause);
    if (text.length)
        opc_put_rule_word(out, "cause", buffer);
    if (d->error > 0 && d->error < GROSS_ERROR)
        fprintf(out, " ulp<=%.0f", OPC_MUCH_LARGER * d->error);

    opc_check example;
    if (d->example && opc_check_from_json(d->example, &example) == OPC_OK) {
        snprintf(buffer, sizeof buffer, "%s/%s/%s", example.id,
                 opc_label_of(example.variant, example.kernel).text, example.build);
        opc_put_rule_word(out, "example", buffer);
    }
    opc_put_rule_word(out, "note", d->finding ? d->finding->title : "");
    fputs(" link=\n", out);
}

static opc_status write_rules(FILE *out, writer *w)
{
    const opc_findings *findings = &w->summary->findings;
    /* A rule about inputs holds in every op, and so comes before any about one op. */
    for (int by_input = 1; by_input >= 0; by_input--)
        for (int i = 0; i < findings->count; i++)
            if (!findings->item[i].rule && findings->item[i].by_input == by_input)
                OPC_TRY(draft_finding(w, &findings->item[i]));
    opc_check_reader reader = {.visit = offer, .context = w};
    if (findings->count)
        OPC_TRY(
            opc_read_lines(opc_path_in(w->summary->dir, "results.jsonl").text, read_line, &reader));

    fputs("# Known faults, for --baseline. Each rule says what triggers a fault and how it shows.\n"
          "# Read them before you keep them; docs/known-faults.md explains their words.\n",
          out);
    for (int i = 0; i < w->earlier->count; i++)
        if (!opc_rule_is_stale(&w->earlier->item[i]))
            fprintf(out, "\n%s\n", w->earlier->item[i].text);
    for (int i = 0; i < w->rules.count; i++)
        if (w->draft[i].failures)
            put_rule(out, &w->draft[i]);
    return OPC_OK;
}

opc_status opc_write_known_faults(FILE *out, const opc_summary *summary, opc_rules *earlier)
{
    writer w = {summary, .earlier = earlier};
    opc_status status = write_rules(out, &w);
    for (int i = 0; i < w.rules.count; i++) {
        free(w.draft[i].trigger);
        json_decref(w.draft[i].causes);
        json_decref(w.draft[i].example);
    }
    free(w.draft);
    opc_rules_release(&w.rules);
    return status;
}
