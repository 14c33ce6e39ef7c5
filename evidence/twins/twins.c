/* Counts the faulty sums that cases and their twins catch, and names each that escapes. */
#include <argp.h>
#include <search.h>
#include <stdlib.h>

#include "conformance/cases/level.h"
#include "datasets/source.h"
#include "evidence/twins/trial.h"

#define SHARP_TERMS 1024

static const char *const fault_names[FAULTS] = {
    "an all-zero output", "the last term lost", "a middle term lost",      "a scale of 1.01",
    "f16 partial sums",   "TF32 factors",       "0.1% in the largest one",
};

typedef struct {
    unsigned ops;
    int every;
    opc_twin_mode mode;
    void *seen; /* a tree of ids */
    int64_t offered, escaped;
    int64_t sums[OPC_OPS], count[FAULTS][OUTCOMES];
} survey;

static bool is_new(survey *all, const opc_case *c)
{
    char *id = strdup(c->id), **found = tsearch(id, &all->seen, (__compar_fn_t)strcmp);
    bool added = *found == id;
    if (!added)
        free(id);
    return added;
}

static void record(survey *all, const opc_case *c, fault f, outcome result)
{
    all->count[f][result]++;
    if (result == ESCAPES)
        printf("%s passes %s\n", fault_names[f], c->line);
    all->escaped += result == ESCAPES;
}

/* The same shapes in f32, with default values and no post-ops. False if the op has no such case. */
static bool plain_form(const opc_case *c, opc_case *plain)
{
    *plain = *c;
    plain->type = plain->dst_type = OPC_F32;
    plain->post.count = 0;
    plain->fill = OPC_UNIFORM;
    plain->accumulate = OPC_ACCUMULATE_F32;
    plain->precision = OPC_PRECISION_FULL;
    char line[OPC_MAX_LINE + 2];
    opc_text text = opc_text_over(line, sizeof line);
    opc_text_add_case(&text, plain);
    return opc_case_read(line, plain) == OPC_OK;
}

static opc_status visit(void *context, const opc_case *c)
{
    survey *all = context;
    if ((all->ops && !(all->ops >> c->op->index & 1)) || !is_new(all, c) ||
        all->offered++ % all->every)
        return OPC_OK;
    outcome outcomes[FAULTS];
    if (opc_case_sums(c)) {
        OPC_TRY(try_faulty_sums(c, all->mode, outcomes));
        all->sums[c->op->index]++;
        for (fault f = 0; f < LARGEST_OFF; f++)
            record(all, c, f, outcomes[f]);
    }
    opc_case plain;
    if (plain_form(c, &plain) && (all->mode != OPC_FEWEST || c->terms <= SHARP_TERMS)) {
        OPC_TRY(try_largest_off(&plain, all->mode, &outcomes[LARGEST_OFF]));
        record(all, &plain, LARGEST_OFF, outcomes[LARGEST_OFF]);
    }
    return OPC_OK;
}

static opc_status visit_sample(void *context, const opc_case *c, opc_sample sample)
{
    (void)sample;
    return visit(context, c);
}

static opc_status visit_source(survey *all, const char *source)
{
    all->mode = OPC_FEWEST;
    for (opc_level level = 0; level < OPC_LEVELS; level++)
        if (!strcmp(source, opc_level_names[level]))
            return opc_level_cases_of(all->ops, level, 1, visit_sample, all);
    all->mode = OPC_ANY_OUTPUT;
    if (strchr(source, '=')) {
        opc_case c;
        OPC_TRY(opc_case_read(source, &c));
        return visit(all, &c);
    }
    if (strcmp(source, "networks") != 0)
        return opc_network_cases(source, visit, all);
    for (int i = 0; opc_networks[i]; i++)
        OPC_TRY(opc_network_cases(opc_networks[i], visit, all));
    return OPC_OK;
}

static void print_counts(const survey *all)
{
    printf("\nCases that sum:");
    for (int op = 0; op < OPC_OPS; op++)
        if (all->sums[op])
            printf(" %s %lld", opc_ops[op]->name, (long long)all->sums[op]);
    printf("\n%-24s %11s %11s %11s %11s %11s %11s %11s\n", "Fault", "Fails case", "Fails twin",
           "Unchanged", "No effect", "Zero term", "Allowed", "Escapes");
    for (fault f = 0; f < FAULTS; f++) {
        printf("%-24s", fault_names[f]);
        for (outcome result = 0; result < OUTCOMES; result++)
            printf(" %11lld", (long long)all->count[f][result]);
        putchar('\n');
    }
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
    survey *all = state->input;
    const opc_op *op;
    switch (key) {
    case 'e': all->every = (int)opc_max(strtol(arg, NULL, 10), 1); break;
    case 'o':
        if (opc_op_find(arg, &op) != OPC_OK)
            argp_failure(state, 2, 0, "%s", opc_error());
        else
            all->ops |= 1u << op->index;
        break;
    case ARGP_KEY_ARG:
        if (visit_source(all, arg) != OPC_OK)
            argp_failure(state, 2, 0, "%s", opc_error());
        break;
    case ARGP_KEY_NO_ARGS: return visit_source(all, "smoke") == OPC_OK ? 0 : EINVAL;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

int main(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"op", 'o', "NAME", 0, "Only this op; may be repeated", 0},
        {"every", 'e', "N", 0, "Only one case in N", 0},
        {0},
    };
    static const struct argp parser = {
        options, parse, "[LEVEL | NETWORK | networks | CASE]...",
        .doc = "Plants faults in a simulated device, and counts those that each case or one of its "
               "twins catches. The default is smoke. The exit status is 1 if a fault escapes."};
    static survey all = {.every = 1};
    if (argp_parse(&parser, argc, argv, 0, NULL, &all)) {
        fprintf(stderr, "%s\n", opc_error());
        return 2;
    }
    print_counts(&all);
    tdestroy(all.seen, free);
    return all.escaped > 0;
}
