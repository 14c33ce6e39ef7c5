#include "conformance/report/names.h"

#include <ctype.h>
#include <stdlib.h>

#include "conformance/plan/variant.h"
#include "conformance/report/escape.h"

#define SEPARATORS ",;\t"

#define ONLY(outcome) (1 << (outcome))
#define FAILURES (OPC_ANY_OUTCOME & ~ONLY(OPC_PASS) & ~ONLY(OPC_SKIP))

/* Mesa's statuses, and ours. Mesa has no word for a program that does not build. */
static const struct {
    const char *name;
    int allows;
} statuses[] = {
    {"Pass", ONLY(OPC_PASS)},
    {"Fail", ONLY(OPC_FAIL) | ONLY(OPC_ERROR)},
    {"Crash", ONLY(OPC_CRASH)},
    {"Timeout", ONLY(OPC_TIMEOUT)},
    {"Error", ONLY(OPC_ERROR)},
    {"Flake", OPC_ANY_OUTCOME},
    {"Skip", ONLY(OPC_SKIP)},
    {"Flaky", OPC_ANY_OUTCOME},
    {"KnownFlake", OPC_ANY_OUTCOME},
    {"ExpectedFail", FAILURES},
    {"Missing", ONLY(OPC_CRASH)},
    {"Warn", ONLY(OPC_PASS)},
    {"UnexpectedPass", ONLY(OPC_PASS)},
    {"UnexpectedImprovement(Pass)", ONLY(OPC_PASS)},
    {"UnexpectedImprovement(Skip)", ONLY(OPC_SKIP)},
};

/* Takes off blanks, and the quotes that a spreadsheet puts round a field. */
static char *unwrap(char *field)
{
    field += strspn(field, " \t");
    size_t length = strlen(field);
    while (length && isblank((unsigned char)field[length - 1]))
        field[--length] = '\0';
    if (length < 2 || field[0] != '"' || field[length - 1] != '"')
        return field;
    field[length - 1] = '\0';
    char *to = field;
    for (const char *from = field + 1; *from; from += 1 + (from[0] == '"' && from[1] == '"'))
        *to++ = *from;
    *to = '\0';
    return field;
}

static bool is_id(const char *id)
{
    const char *digits = strrchr(id, '-');
    return digits && strlen(++digits) == 12 && strspn(digits, "0123456789abcdefABCDEF") == 12;
}

opc_status opc_check_name_read(char *text, opc_check_name *name)
{
    char *device = text;
    char *build = strsep(&device, "@");
    name->id = unwrap(strsep(&build, "/"));
    name->variant = build ? unwrap(strsep(&build, "/")) : NULL;
    name->build = build ? unwrap(build) : NULL;
    if (device)
        opc_unescape(device = unwrap(device));
    name->device = device;
    return is_id(name->id) ? OPC_OK
                           : opc_fail("'%s' is not a case's id; a name is "
                                      "ID[/VARIANT[/BUILD]][@DEVICE], as in "
                                      "conv-0123456789ab/direct",
                                      name->id);
}

opc_status opc_check_name_validate(const opc_check_name *name)
{
    const opc_op *op;
    opc_build build;
    char *op_name = strndupa(name->id, (size_t)(strrchr(name->id, '-') - name->id));
    if (opc_op_find(op_name, &op) != OPC_OK)
        return opc_fail("there is no op '%s'", op_name);
    if (name->variant && *name->variant &&
        !opc_is_variant_name(op, strndupa(name->variant, strcspn(name->variant, ":"))))
        return opc_fail("%s has no variant '%s'", op->name, name->variant);
    if (name->build && *name->build && !opc_build_find(name->build, &build))
        return opc_fail("there is no build '%s'", name->build);
    return OPC_OK;
}

bool opc_check_name_fits(const opc_check_name *name, const opc_check *check)
{
    return !strcasecmp(name->id, check->id) &&
           (!name->variant || !strcasecmp(name->variant, check->variant) ||
            !strcasecmp(name->variant, opc_label_of(check->variant, check->kernel).text)) &&
           (!name->build || !strcasecmp(name->build, check->build));
}

void opc_put_check_name(FILE *out, const opc_check *check)
{
    opc_putf(out, OPC_FOR_TERMINAL, "%s/%s/%s@%s", check->id,
             opc_label_of(check->variant, check->kernel).text, check->build, check->device);
}

/* Whether a field, which more fields may follow, is this word. */
static bool field_is(const char *field, const char *word)
{
    field += strspn(field, " \t\"");
    if (strncasecmp(field, word, strlen(word)) != 0)
        return false;
    field += strlen(word);
    return strchr(SEPARATORS "#", field[strspn(field, " \"")]);
}

static int status_in(const char *field)
{
    for (int i = 0; i < OPC_COUNT(statuses); i++)
        if (field_is(field, statuses[i].name))
            return statuses[i].allows;
    return 0;
}

/* Its first field names the column, and so holds no case's id. */
static bool is_header(const char *line)
{
    size_t length = strcspn(line, SEPARATORS);
    const char *second = line + length + (line[length] != '\0');
    return !memchr(line, '-', length) &&
           (field_is(second, "status") || field_is(second, "result") ||
            field_is(second, "expected") || field_is(second, "outcome"));
}

/* A device's name may hold separators and #, so the name ends at the first field with a status. */
opc_status opc_list_line_read(char *line, opc_check_name *name, int *allows)
{
    *allows = 0;
    if (!line[strspn(line, SEPARATORS " \"")] || is_header(line))
        return OPC_OK;
    char *start = line, *last = NULL;
    for (char *quote; *start == '"' && (quote = strchr(start + 1, '"'));)
        start = quote + 1;
    if (start == line + strlen(line)) /* a whole line in one cell of a spreadsheet */
        start = line = unwrap(line);
    if (line[*line == '"'] == '#')
        return OPC_OK;
    for (char *end = start; (end = strpbrk(end, SEPARATORS)); last = end++) {
        if (!(*allows = status_in(end + 1)))
            continue;
        const char *next = end + 1 + strspn(end + 1, " \t");
        next += strcspn(next, SEPARATORS "#");
        if (*next && *next != '#' && status_in(next + 1))
            *allows = OPC_TWO_STATUSES;
        *end = '\0';
        return opc_check_name_read(unwrap(line), name);
    }
    if (!last)
        return opc_fail("'%s' is neither a rule nor of the form name,Status", line);
    return opc_fail("unknown status '%s'; use Pass, Fail, Crash, Timeout, Error, Flake or Skip, or "
                    "start a rule with the word rule",
                    last + 1);
}

void opc_put_list_line(FILE *out, const opc_check *check)
{
    static const char *const words[OPC_OUTCOMES] = {"Pass", "Fail",  "Crash", "Timeout",
                                                    "Fail", "Flake", "Skip"};
    const char *quote = strpbrk(check->device, ",;\"") ? "\"" : "";
    opc_check part = *check;
    char *rest = strdupa(check->device);
    part.device = strsep(&rest, "\"");
    fputs(quote, out);
    opc_put_check_name(out, &part);
    while (rest)
        opc_putf(out, OPC_FOR_TERMINAL, "\"\"%s", strsep(&rest, "\""));
    fprintf(out, "%s,%s\n", quote, words[check->status]);
}
