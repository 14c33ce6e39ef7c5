/* SELECTION: which cases a command works on. */
#include <stdlib.h>

#include "tools/cli/command.h"

enum {
    CASES = 0x100,
    BENCHDNN,
    BENCHDNN_DRIVER,
    SKIP_UNSUPPORTED,
    NETWORK,
    LEVEL,
    KERNELS,
    TWINS,
    OP,
    FILTER,
    EXCLUDE,
    SHARD,
    SEED
};

static const struct argp_option options[] = {
    {"cases", CASES, "FILE", 0, "Case lines from a file, or - for standard input", 0},
    {"benchdnn", BENCHDNN, "FILE", 0, "A problem file of oneDNN's benchdnn", 0},
    {"benchdnn-driver", BENCHDNN_DRIVER, "NAME", 0,
     "The op of its problems: conv, deconv, matmul, pool, resampling or softmax", 0},
    {"skip-unsupported", SKIP_UNSUPPORTED, NULL, 0,
     "Name each benchdnn problem that no case expresses, and go on", 0},
    {"network", NETWORK, "NAME", 0, "The layers of a real model; `opcert help networks` lists them",
     0},
    {"level", LEVEL, "LEVEL", 0, "smoke (the default), standard or full", 0},
    {"kernels", KERNELS, "N", 0,
     "N generated kernels, for the given cases or else each on a few of its own", 0},
    {"twins", TWINS, NULL, 0,
     "Add each case's twins, whose fills show what wide intervals or small values hide. Levels and "
     "networks always have them",
     0},
    {"op", OP, "NAME", 0, "Only this op; repeat it, or use commas, for more", 0},
    {"filter", FILTER, "REGEX", 0, "Only cases whose canonical line or id matches", 0},
    {"exclude", EXCLUDE, "REGEX", 0,
     "Leave out cases whose line or id matches; may be repeated. With / or @ in it, `run` matches "
     "it against checks' names, ID/VARIANT/BUILD@DEVICE",
     0},
    {"shard", SHARD, "I/N", 0, "Only the Ith of N even parts, counted from 1", 0},
    {"seed", SEED, "N", 0, "Picks random cases and generated kernels (default: 1)", 0},
    {0},
};

static void parse_ops(char *names, opc_selector *selector)
{
    char *copy = strdupa(names);
    for (const char *name; (name = strsep(&copy, ","));) {
        const opc_op *op;
        if (opc_op_find(name, &op) != OPC_OK)
            exit(opc_refuse());
        selector->ops |= 1u << op->index;
    }
}

static void parse_shard(struct argp_state *state, const char *text, opc_selector *selector)
{
    char *count = strdupa(text), *index = strsep(&count, "/");
    if (!count)
        argp_error(state, "--shard '%s' is not of the form I/N, as in 1/4", text);
    selector->shards = opc_option_count(state, "--shard's count", count, 1000000);
    selector->shard = opc_option_count(state, "--shard's index", index, selector->shards);
}

/* A line that was typed without quotes arrives as many words: each key joins the op before it. */
static void take_lines(struct argp_state *state, opc_selector *selector)
{
    static char **lines;
    lines = calloc((size_t)state->argc, sizeof *lines);
    for (; lines && state->next < state->argc; state->next++) {
        const char *word = state->argv[state->next];
        bool is_key = selector->line_count && word[strcspn(word, "= \t")] == '=';
        char **line = &lines[is_key ? selector->line_count - 1 : selector->line_count++];
        char *before = *line;
        if (asprintf(line, "%s%s%s", before ? before : "", before ? " " : "", word) < 0)
            argp_failure(state, OPC_EXIT_USAGE, 0, "out of memory");
        free(before);
    }
    selector->lines = lines;
}

static void set_once(struct argp_state *state, const char **place, const char *option,
                     const char *text)
{
    if (*place && strcmp(*place, text) != 0)
        argp_error(state, "%s is given twice, as '%s' and '%s'", option, *place, text);
    *place = text;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    opc_selector *s = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        s->seed = OPC_DEFAULT_SEED;
        s->shard = s->shards = 1;
        state->child_inputs[0] = &s->max_memory;
        state->child_inputs[1] = &s->max_work;
        break;
    case CASES: set_once(state, &s->case_file, "--cases", text); break;
    case BENCHDNN: set_once(state, &s->benchdnn, "--benchdnn", text); break;
    case BENCHDNN_DRIVER: set_once(state, &s->benchdnn_driver, "--benchdnn-driver", text); break;
    case SKIP_UNSUPPORTED: s->skip_unsupported = true; break;
    case NETWORK: set_once(state, &s->network, "--network", text); break;
    case LEVEL:
        if (s->level && strcasecmp(s->level, text) != 0)
            s->overridden_level = s->level;
        s->level = text;
        break;
    case KERNELS: s->kernels = opc_option_count(state, "--kernels", text, 10000000); break;
    case TWINS: s->twins = true; break;
    case OP: parse_ops(text, s); break;
    case FILTER: set_once(state, &s->filter, "--filter", text); break;
    case EXCLUDE:
        if (opc_patterns_add(strpbrk(text, "/@") ? &s->excluded_checks : &s->excluded, "--exclude",
                             text) != OPC_OK)
            argp_error(state, "%s", opc_error());
        break;
    case SHARD: parse_shard(state, text, s); break;
    case SEED:
        if (opc_key_parse(opc_key_find(opc_ops[0], "seed"), text, &s->seed) != OPC_OK)
            argp_error(state, "--seed %s", opc_error());
        s->seed_given = true;
        break;
    case ARGP_KEY_ARGS: take_lines(state, s); break;
    case ARGP_KEY_SUCCESS:
        if (s->benchdnn_driver && !s->benchdnn)
            argp_error(state, "--benchdnn-driver needs --benchdnn FILE");
        s->by_default = !s->level && !s->kernels && !opc_has_given_cases(s);
        if (s->by_default)
            s->level = opc_level_names[OPC_SMOKE];
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_child children[] = {
    {.argp = &opc_memory_argp}, {.argp = &opc_work_argp}, {0}};

const struct argp opc_selection_argp = {.options = options, .parser = parse, .children = children};
