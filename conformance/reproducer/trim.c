/* Cuts a program down to what its launches use, without changing what it means. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "conformance/plan/filter.h"
#include "conformance/reproducer/reproducer.h"

/*
 * Of the compiler's own macros, our kernels test only these two. A user's kernel may test others,
 * so the reducer runs a trimmed program before it trusts it. Only -D and -U concern cpp.
 */
static const char preprocess[] =
    "set -f; defines=; for word in $2; do case $word in -[DU]?*) defines=\"$defines $word\"; esac; "
    "done; exec cpp -P -undef -nostdinc -D__clang__ -D__OPENCL_C_VERSION__=$1 $defines";

static const char lay_out[] = "exec clang-format --style='{IndentWidth: 4, ColumnLimit: 100, "
                              "BreakBeforeBraces: Linux, AllowShortCaseLabelsOnASingleLine: true}'";

/* A function, a type, a table or a directive, at the top level of preprocessed text. */
typedef struct {
    const char *begin, *end;
    const char *name_end; /* what it declares is named before here */
    bool kept;
} declaration;

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const declaration *d, const char *word, size_t length)
{
    for (const char *at = d->begin; (at = memmem(at, (size_t)(d->end - at), word, length)); at++)
        if ((at == d->begin || !is_word_character(at[-1])) && !is_word_character(at[length]))
            return true;
    return false;
}

/* A name is followed by parameters, a size, an initialiser or, for a type, the semicolon. */
static declaration read_declaration(const char *text)
{
    declaration d = {text, text + strcspn(text, "\n"), .kept = *text == '#'};
    if (d.kept)
        return d;
    bool is_function = false;
    int depth = 0;
    for (d.end = text; *d.end;) {
        char c = *d.end++;
        bool is_attribute = c == '(' && *d.end == '(';
        if (!depth && !d.name_end && !is_attribute && strchr("([=;", c)) {
            d.name_end = d.end - 1;
            is_function = c == '(';
        }
        depth += (c == '(' || c == '{') - (c == ')' || c == '}');
        if (!depth && (c == ';' || (c == '}' && is_function)))
            break;
    }
    return d;
}

static bool is_mentioned_by_kept(const declaration *all, int count, const char *word, size_t length)
{
    for (int i = 0; i < count && length; i++)
        if (all[i].kept && mentions(&all[i], word, length))
            return true;
    return false;
}

/* Its name is its last word before `name_end`. Every word of an enum or a tagged type counts. */
static bool is_needed(const declaration *d, const declaration *all, int count, const opc_plan *plan)
{
    bool every_word = mentions(d, "enum", 4) || !strncmp(d->begin, "struct", 6);
    for (const char *end = d->name_end; end && end > d->begin;) {
        const char *word = end;
        while (word > d->begin && is_word_character(word[-1]))
            word--;
        size_t length = (size_t)(end - word);
        for (int i = 0; i < plan->launch_count; i++)
            if (strlen(plan->launch[i].kernel) == length &&
                !memcmp(plan->launch[i].kernel, word, length))
                return true;
        bool is_name =
            length && !isdigit((unsigned char)*word) && strncmp(word, "enum", length) != 0;
        if (is_name && is_mentioned_by_kept(all, count, word, length))
            return true;
        if (length && !every_word)
            return false;
        end = length ? word : end - 1;
    }
    return !d->name_end;
}

static opc_status drop_unused(const opc_plan *plan, const char *text, opc_filtered *used)
{
    declaration *all = malloc((strlen(text) / 2 + 1) * sizeof *all);
    FILE *out = all ? open_memstream(&used->data, &used->length) : NULL;
    int count = 0;
    for (const char *at = text; out && *(at += strspn(at, " \t\n")); at = all[count++].end)
        all[count] = read_declaration(at);
    for (bool grew = true; grew;) {
        grew = false;
        for (int i = count - 1; i >= 0; i--)
            if (!all[i].kept && is_needed(&all[i], all, count, plan))
                grew = all[i].kept = true;
    }
    for (const declaration *d = all; d < all + count; d++)
        if (d->kept)
            fprintf(out, "%.*s\n%s", (int)(d->end - d->begin), d->begin,
                    d->end[-1] == '}' ? "\n" : "");
    free(all);
    return out && !fclose(out) ? OPC_OK : opc_no_memory();
}

static opc_status trim(const opc_plan *plan, opc_program *program)
{
    const char *version = plan->limits->version >= 12 ? "120" : "110";
    opc_filtered expanded, used = {0}, tidy;
    if (opc_filter(preprocess, (const char *[]){version, program->options, NULL}, program->source,
                   &expanded) != OPC_OK)
        return opc_fail("cpp failed: %s", opc_error());
    opc_status status = drop_unused(plan, expanded.data, &used);
    free(expanded.data);
    OPC_TRY(status);
    if (opc_filter(lay_out, (const char *[]){NULL}, used.data, &tidy) == OPC_OK) {
        free(used.data);
        used = tidy;
    }
    free(program->source);
    program->source = used.data;
    program->length = used.length;
    program->reused = false;
    return OPC_OK;
}

opc_status opc_trim_programs(opc_plan *plan)
{
    for (int i = 0; i < plan->program_count; i++)
        OPC_TRY(trim(plan, &plan->program[i]));
    return OPC_OK;
}
