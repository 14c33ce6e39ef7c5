/* The steps that only a generated kernel can take. */
#include <stdlib.h>

#include "conformance/reduce/reduction.h"
#include "conformance/reduce/statements.h"

#define FIRST_TIME_OUT 10

/* Cuts up to `count` words out of a line, from its word number `first`. Returns how many. */
static int cut_words(char *line, int first, int count)
{
    char *begin = line, *end;
    for (int i = 0; i < first && *begin; i++)
        begin += 1 + strcspn(begin + 1, " ");
    int cut = 0;
    for (end = begin; cut < count && *end && strncmp(end, " seed=", strlen(" seed=")) != 0; cut++)
        end += 1 + strcspn(end + 1, " ");
    memmove(begin, end, strlen(end) + 1);
    return cut;
}

/* Few choices matter, so it drops several at a time: twice as many after each success. */
static bool drop_choices(opc_reduction *r)
{
    for (int first = 1, count = 4;;) {
        opc_failing candidate = r->least;
        int cut = cut_words(candidate.kernel, first, count);
        if (!cut)
            return true;
        opc_choice choice = opc_reduction_try(r, &candidate);
        if (choice == OPC_GIVE_UP)
            return false;
        first += choice != OPC_TAKE && cut == 1;
        count = choice == OPC_TAKE ? 2 * cut : (cut + 1) / 2;
    }
}

static opc_choice try_standalone(void *context, const char *text, bool exact)
{
    opc_reduction *r = context;
    opc_failing candidate = r->least;
    char *copy = strdup(text);
    candidate.standalone = copy;
    opc_choice choice = copy ? opc_reduction_try(r, &candidate) : OPC_GIVE_UP;
    free(choice == OPC_TAKE ? r->standalone : copy);
    if (choice == OPC_TAKE) {
        r->standalone = copy;
        r->exact = exact;
    }
    return choice;
}

static opc_status ask_limits(opc_reduction *r, opc_limits *limits)
{
    OPC_TRY(opc_reduction_run(r, &r->least, r->failure->target, json_pack("{sb}", "limits", true)));
    const json_t *bytes = json_object_get(r->runner.reply, "limits");
    if (json_array_size(bytes) != sizeof *limits)
        return opc_fail("the device did not tell its limits");
    for (size_t i = 0; i < sizeof *limits; i++)
        ((uint8_t *)limits)[i] = (uint8_t)json_integer_value(json_array_get(bytes, i));
    return OPC_OK;
}

static bool drop_statements(opc_reduction *r)
{
    const opc_failing whole = r->least;
    opc_limits limits;
    opc_statement_reduction what = {
        whole.kernel, &whole.c, &limits, r->failure->status == OPC_FAIL, try_standalone, r};
    bool finished = true;
    if (ask_limits(r, &limits) != OPC_OK || opc_reduce_statements(&what, &finished) != OPC_OK)
        opc_reduction_note(r, "The kernel's statements were not reduced: %s.", opc_error());
    return finished;
}

/* Tries share a worker, which an earlier one may have damaged, and their time-out is short. */
static void confirm(opc_reduction *r, const opc_failing *original)
{
    opc_failing least = r->least;
    r->deadline = INFINITY;
    r->hurries = false;
    r->setup.timeout = fmin(r->failure->setup->timeout, fmax(FIRST_TIME_OUT, 3 * r->setup.timeout));
    opc_runner_stop(&r->runner);
    opc_history_release(r->runner.history); /* or a failed build is not tried again */
    if (opc_reduction_try(r, &least) == OPC_TAKE)
        return;
    opc_reduction_note(r, "The reduced kernel did not fail in a new process, so it was not kept.");
    r->least.standalone = NULL;
    least = r->least;
    if (opc_reduction_try(r, &least) != OPC_TAKE)
        r->least = *original;
}

/* Each step may use the time up to its share of `seconds`, with what earlier steps have left. */
bool opc_reduce_generated(opc_reduction *r, double seconds)
{
    const opc_failing original = r->least;
    double start = opc_now();
    /* Edits make endless loops of a miscompiled kernel, and each would cost the user's time-out. */
    r->hurries = true;
    r->setup.timeout = fmin(r->setup.timeout, FIRST_TIME_OUT);
    r->deadline = start + 0.3 * seconds;
    bool finished = drop_choices(r);
    r->deadline = start + 0.4 * seconds;
    opc_shrink_case(r); /* the statements matter more, and make up for a large case */
    r->deadline = start + seconds;
    finished &= drop_statements(r);
    confirm(r, &original);
    return finished;
}

bool opc_reduce_plain_kernel(opc_reduction *r, double seconds)
{
    opc_failure plain = *r->failure;
    const opc_variant *generated = opc_variant_find(plain.c.op, "generated");
    /* With --kernel-dir, the fault that matters may be in the user's own text. */
    if (seconds <= 0 || !opc_is_fixed(r) || plain.status == OPC_FLAKY || r->setup.kernel_dir ||
        !generated || !generated->takes(&r->least.c))
        return false;
    plain.c = r->least.c;
    plain.seconds = seconds;
    plain.target.variant = generated;
    plain.target.kernel = generated->name;
    json_t *summary;
    if (opc_reduction_run(r, &(opc_failing){plain.c, .kernel = "generated"}, plain.target, NULL) !=
            OPC_OK ||
        !opc_fails_alike(r))
        return false;
    plain.reason = r->runner.check.reason;
    if (opc_reduce(&plain, r->dir.text, &summary) != OPC_OK)
        return false;
    json_decref(summary);
    opc_reduction_note(r, "The plainest generated kernel fails the same way, so the reproducer is "
                          "made from it. That of this variant is in fixed/.");
    return true;
}
