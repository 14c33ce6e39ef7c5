/* Kernel lines. */
#include "ocl/generator/choices.h"

#include <assert.h>
#include <stdlib.h>

#include "conformance/plan/kernel.h"

#define BLANKS " \t\r\n"

static int find_row(const char *name)
{
    for (int row = 0; opc_choice_table[row].name; row++)
        if (!strcasecmp(opc_choice_table[row].name, name))
            return row;
    return -1;
}

static const char *value_at(const opc_choices *choices, int row)
{
    const char *const *values = opc_choice_table[row].values;
    return !choices->value[row] ? NULL : values ? values[choices->value[row] - 1] : "";
}

const char *opc_chosen(const opc_choices *choices, const char *name)
{
    for (int row = 0; opc_choice_table[row].name; row++)
        if (choices->value[row] && !strcmp(opc_choice_table[row].name, name))
            return value_at(choices, row);
    return NULL;
}

bool opc_chose(const opc_choices *choices, const char *name, const char *value)
{
    const char *chosen = opc_chosen(choices, name);
    return chosen && !strcmp(chosen, value);
}

bool opc_chose_kind(const opc_choices *choices, const char *name, const char *start)
{
    const char *chosen = opc_chosen(choices, name);
    return chosen && !strncmp(chosen, start, strlen(start));
}

int opc_chosen_number(const opc_choices *choices, const char *name, int otherwise)
{
    const char *chosen = opc_chosen(choices, name);
    int64_t number;
    return chosen && opc_parse_int(chosen, &number) ? (int)number : otherwise;
}

uint64_t opc_stream_of(const char *name)
{
    uint64_t stream = 0;
    while (*name)
        stream = stream * 131 + (unsigned char)*name++;
    return stream;
}

static opc_status read_choice(opc_choices *choices, const char *name, const char *value)
{
    int row = find_row(name);
    if (row < 0)
        return opc_fail(
            "'%.40s' is not a choice of generated kernels; `opcert kernel --choices` lists them",
            name);
    const opc_choice_row *choice = &opc_choice_table[row];
    if (choices->value[row])
        return opc_fail("%s is given twice", choice->name);
    choices->value[row] = 1;
    if (!choice->values)
        return value ? opc_fail("%s takes no value", choice->name) : OPC_OK;
    char buffer[400];
    opc_text known = opc_text_over(buffer, sizeof buffer);
    for (const char *const *v = choice->values; *v; v++, choices->value[row]++) {
        if (value && !strcasecmp(*v, value))
            return OPC_OK;
        opc_text_add(&known, known.length ? ", %s" : "%s", *v);
    }
    choices->value[row] = 0;
    return value ? opc_fail("%s=%.40s is not one of %s", choice->name, value, buffer)
                 : opc_fail("%s needs a value, one of %s", choice->name, buffer);
}

opc_status opc_choices_read(const char *line, opc_choices *choices)
{
    *choices = (opc_choices){0};
    if (strlen(line) > OPC_MAX_KERNEL_LINE)
        return opc_fail("it is past the limit of %d bytes", OPC_MAX_KERNEL_LINE);
    char *rest, *word = strtok_r(strdupa(line), BLANKS, &rest);
    if (!word || strcasecmp(word, opc_generated_variant.name) != 0)
        return opc_fail("it must start with '%s'", opc_generated_variant.name);
    for (int64_t seed = -1; (word = strtok_r(NULL, BLANKS, &rest));) {
        const char *name = strsep(&word, "=");
        if (strcasecmp(name, "seed") != 0)
            OPC_TRY(read_choice(choices, name, word));
        else if (seed >= 0)
            return opc_fail("seed is given twice");
        else if (!word || !opc_parse_int(word, &seed) || seed < 0 || seed > UINT32_MAX)
            return opc_fail("seed=%.40s is not a whole number from 0 to %u", word ? word : "",
                            UINT32_MAX);
        else
            choices->seed = (uint32_t)seed;
    }
    return OPC_OK;
}

void opc_text_add_choices_line(opc_text *text, const opc_choices *choices)
{
    opc_text_add(text, "%s", opc_generated_variant.name);
    for (int row = 0; opc_choice_table[row].name; row++) {
        const char *value = value_at(choices, row);
        if (value)
            opc_text_add(text, " %s%s%s", opc_choice_table[row].name, *value ? "=" : "", value);
    }
    if (choices->seed)
        opc_text_add(text, " seed=%u", choices->seed);
}

void opc_choices_settle(opc_choices *choices, const opc_case *c)
{
    opc_choices kept = {.seed = choices->seed};
    for (int row = 0; opc_choice_table[row].name; row++) {
        assert(row < OPC_MAX_CHOICES);
        const opc_choice_row *choice = &opc_choice_table[row];
        kept.value[row] = choices->value[row];
        if (kept.value[row] && choice->precondition && !choice->precondition(&kept, c))
            kept.value[row] = 0;
    }
    *choices = kept;
}

static bool is_asked(const opc_choices *choices, const opc_choice_need *need)
{
    return opc_chose_kind(choices, need->name, need->value ? need->value : "");
}

void opc_choices_fit(opc_choices *choices, const opc_case *c, unsigned capabilities)
{
    for (const opc_choice_need *need = opc_choice_needs; need->name; need++)
        if (need->capabilities & ~capabilities && is_asked(choices, need))
            choices->value[find_row(need->name)] = 0;
    opc_choices_settle(choices, c);
}

opc_choice_need opc_choices_need(const opc_choices *choices)
{
    opc_choice_need all = {0};
    for (const opc_choice_need *need = opc_choice_needs; need->name; need++)
        if (is_asked(choices, need)) {
            all.together |= need->together;
            all.capabilities |= need->capabilities;
        }
    return all;
}
