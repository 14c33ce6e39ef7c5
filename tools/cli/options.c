/* Option values that several commands take. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/cli/command.h"

double opc_option_number(struct argp_state *state, const char *option, const char *text, double min,
                         double max)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= min && value <= max))
        argp_error(state, "%s '%s' is not a number from %g to %g", option, text, min, max);
    return value;
}

int opc_option_count(struct argp_state *state, const char *option, const char *text, int max)
{
    int64_t value;
    if (!opc_parse_int(text, &value) || value < 1 || value > max)
        argp_error(state, "%s '%s' is not a whole number from 1 to %d", option, text, max);
    return (int)value;
}

void opc_option_case(struct argp_state *state, opc_case *c)
{
    char buffer[OPC_MAX_LINE + 2];
    opc_text line = opc_text_over(buffer, sizeof buffer);
    for (; state->next < state->argc; state->next++)
        opc_text_add(&line, line.length ? " %s" : "%s", state->argv[state->next]);
    if (opc_case_read(buffer, c) != OPC_OK)
        exit(opc_refuse());
}

static double parse_bytes(struct argp_state *state, const char *text)
{
    static const char units[] = "kmgt";
    char *end;
    double bytes = strtod(text, &end);
    const char *unit = *end ? strchr(units, *end | 0x20) : NULL;
    if (unit) {
        bytes = ldexp(bytes, 10 * (int)(unit - units + 1));
        end += (end[1] | 0x20) == 'i' ? 2 : 1;
    }
    if (!(bytes >= 1) || (*end && strcasecmp(end, "b") != 0))
        argp_error(state, "--max-memory '%s' is not a size such as 512M or 8G", text);
    return bytes;
}

double opc_default_memory(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / 2;
}

static error_t parse_memory(int key, char *text, struct argp_state *state)
{
    double *bytes = state->input;
    if (key == ARGP_KEY_INIT)
        *bytes = opc_default_memory();
    else if (key == 0x100)
        *bytes = parse_bytes(state, text);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option memory_options[] = {
    {"max-memory", 0x100, "SIZE", 0,
     "The most that cases may hold, as in 8G (default: half of RAM)", 0},
    {0},
};

const struct argp opc_memory_argp = {.options = memory_options, .parser = parse_memory};

static error_t parse_work(int key, char *text, struct argp_state *state)
{
    double *work = state->input;
    if (key == ARGP_KEY_INIT)
        *work = OPC_DEFAULT_WORK;
    else if (key == 0x100)
        *work = opc_option_number(state, "--max-work", text, 1, 1e30);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static const struct argp_option work_options[] = {
    {"max-work", 0x100, "N", 0, "The most outputs times terms in one case (default: 1e12)", 0},
    {0},
};

const struct argp opc_work_argp = {.options = work_options, .parser = parse_work};
