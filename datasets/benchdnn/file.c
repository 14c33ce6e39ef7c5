/* A benchdnn batch file: words that are options, which hold until changed, or problems. */
#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <unistd.h>

#include "datasets/benchdnn/benchdnn.h"
#include "datasets/lines.h"
#include "datasets/source.h"

#define MAX_DEPTH 16
#define MAX_WORD 4096
#define MAX_PRODUCT 100000
#define MAX_PATTERN 256
#define MAX_OPERATORS 10

static const char *const knob_names[OPC_KNOBS] = {
    [OPC_KNOB_DIR] = "dir",
    [OPC_KNOB_DT] = "dt",
    [OPC_KNOB_CFG] = "cfg",
    [OPC_KNOB_SDT] = "sdt",
    [OPC_KNOB_DDT] = "ddt",
    [OPC_KNOB_BIA_DT] = "bia-dt",
    [OPC_KNOB_BIA_MASK] = "bia-mask",
    [OPC_KNOB_TAG] = "tag",
    [OPC_KNOB_STAG] = "stag",
    [OPC_KNOB_WTAG] = "wtag",
    [OPC_KNOB_DTAG] = "dtag",
    [OPC_KNOB_ALG] = "alg",
    [OPC_KNOB_AXIS] = "axis",
    [OPC_KNOB_MB] = "mb",
    [OPC_KNOB_SCALES] = "attr-scales",
    [OPC_KNOB_ZERO_POINTS] = "attr-zero-points",
    [OPC_KNOB_POST_OPS] = "attr-post-ops",
    [OPC_KNOB_FPMATH] = "attr-fpmath",
    [OPC_KNOB_ACC_MODE] = "attr-acc-mode",
    [OPC_KNOB_ROUNDING_MODE] = "attr-rounding-mode",
    [OPC_KNOB_DROPOUT] = "attr-dropout",
    [OPC_KNOB_OSCALE] = "attr-oscale",
    [OPC_KNOB_STRIDES] = "strides",
    [OPC_KNOB_ENCODING] = "encoding",
    [OPC_KNOB_GROUPED] = "grouped",
    [OPC_KNOB_REDUCTIONS] = "attr-precomputed-reductions",
};

/* These say how benchdnn runs a problem, and not what is computed. */
static const char run_options[] =
    "engine mode mode-modifier verbose skip-impl impl global-impl global-skip-impl "
    "fast-ref fast-ref-gpu allow-enum-tags-only allow-unimpl attr-scratchpad attr-deterministic "
    "ctx-init ctx-exe perf-template max-ms-per-prb fix-times-per-prb cold-cache canonical "
    "mem-check cpu-isa-hints check-ref-impl attr-same-pd-check memory-kind stream-kind num-streams "
    "repeats-per-prb start summary execution-mode buffer-prefix inplace runtime-dims-masks";

typedef struct {
    char list[MAX_WORD + 1]; /* as written; empty for the default */
    char place[256];
} knob;

typedef struct {
    opc_case_visitor visit;
    void *context;
    FILE *skipped;
    opc_benchdnn_driver driver;
    knob knobs[OPC_KNOBS];
    char values[OPC_KNOBS][MAX_WORD + 1]; /* one of each list, to be cut up */
    regex_t pattern;
    bool has_pattern;
    int depth;
} importer;

/* A word waits until the next one shows whether a backslash joins the two. */
typedef struct {
    importer *importer;
    const char *path;
    char word[MAX_WORD + 1];
    int64_t line; /* where it starts */
    enum { WHOLE, ENDS_IN_BACKSLASH, BEFORE_BACKSLASH } state;
    char *fault; /* the message of a word that was refused */
} batch;

static opc_status read_batch(importer *im, const char *path);

static int count_items(const char *list)
{
    int count = 1;
    while ((list = strchr(list, ',')) && list++)
        count++;
    return count;
}

static const char *find_item(const char *list, int position)
{
    while (position--)
        list += strcspn(list, ",") + 1;
    return list;
}

static opc_status import_combination(const batch *b, const char *descriptor,
                                     const opc_problem *problem, int number)
{
    importer *im = b->importer;
    const char *items[OPC_KNOBS];
    char *values[OPC_KNOBS];
    for (int k = OPC_KNOBS; k--;) {
        int count = count_items(im->knobs[k].list);
        items[k] = find_item(im->knobs[k].list, number % count);
        number /= count;
        char *to = values[k] = im->values[k];
        for (const char *from = items[k]; *from && *from != ','; from++)
            *to++ = (char)tolower((unsigned char)*from);
        *to = '\0';
    }
    opc_case c;
    opc_knob culprit;
    if (opc_problem_case(problem, values, &c, &culprit) == OPC_OK)
        return im->visit(im->context, &c);

    if (culprit < OPC_KNOBS)
        opc_set_error("--%s=%.*s (%s): %s", knob_names[culprit], (int)strcspn(items[culprit], ","),
                      items[culprit], im->knobs[culprit].place, opc_error());
    opc_set_error("cannot express %.200s: %s", descriptor, opc_error());
    if (!im->skipped)
        return OPC_INVALID;
    fprintf(im->skipped, "%s:%" PRId64 ": skipped: %s\n", b->path, b->line, opc_error());
    return OPC_OK;
}

static opc_status take_problem(const batch *b, const char *descriptor)
{
    const importer *im = b->importer;
    opc_problem problem;
    if (opc_problem_parse(descriptor, im->driver, &problem) != OPC_OK)
        return opc_fail("problem %.200s: %s", descriptor, opc_error());
    if (im->has_pattern && regexec(&im->pattern, descriptor, 0, NULL, 0))
        return OPC_OK;
    int product = 1;
    for (int k = 0; k < OPC_KNOBS; k++)
        if ((product *= count_items(im->knobs[k].list)) > MAX_PRODUCT)
            return opc_fail("the options' lists multiply past the limit of %d cases a problem",
                            MAX_PRODUCT);
    for (int number = 0; number < product; number++)
        OPC_TRY(import_combination(b, descriptor, &problem, number));
    return OPC_OK;
}

/* regcomp() takes exponential time over some patterns, and reads \d as a plain d. */
static opc_status check_pattern(const char *pattern)
{
    int operators = 0;
    for (const char *at = pattern; *at; at++) {
        if (*at == '{' || (*at == '\\' && !strchr(".*+?|()[]{}^$\\", *++at)) || !*at)
            return opc_fail("--match=%.80s: counts in braces, and escapes such as \\d, are not "
                            "supported; write [0-9]",
                            pattern);
        operators += !!strchr("*+?^$", *at);
    }
    if (strlen(pattern) > MAX_PATTERN || operators > MAX_OPERATORS)
        return opc_fail("--match is past the limit of %d bytes, or of %d of the signs * + ? ^ $",
                        MAX_PATTERN, MAX_OPERATORS);
    return OPC_OK;
}

static opc_status set_pattern(importer *im, const char *pattern)
{
    if (im->has_pattern)
        regfree(&im->pattern);
    im->has_pattern = false;
    OPC_TRY(check_pattern(pattern));
    if (!*pattern)
        return OPC_OK;
    int error = regcomp(&im->pattern, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB);
    if (error) {
        char reason[128];
        regerror(error, &im->pattern, reason, sizeof reason);
        return opc_fail("--match=%s: %s", pattern, reason);
    }
    im->has_pattern = true;
    return OPC_OK;
}

/* Looks beside the file that names it, and then in the current folder. */
static opc_status include(const batch *b, const char *name)
{
    if (b->importer->depth == MAX_DEPTH)
        return opc_fail("--batch=%s is past the limit of %d levels of batch includes; does a file "
                        "include itself?",
                        name, MAX_DEPTH);
    char beside[PATH_MAX + 1];
    const char *slash = *name == '/' ? NULL : strrchr(b->path, '/');
    snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - b->path) : 0, b->path,
             name);
    if (!*name || !strcmp(name, "-"))
        return opc_fail("--batch needs the name of a file");
    b->importer->depth++;
    opc_status status =
        read_batch(b->importer, access(beside, F_OK) && !access(name, F_OK) ? name : beside);
    b->importer->depth--;
    return status;
}

static char *unquoted(char *value)
{
    size_t length = strlen(value);
    if (length < 2 || !strchr("'\"", *value) || value[length - 1] != *value)
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static opc_benchdnn_driver find_driver(const char *name)
{
    opc_benchdnn_driver driver = 0;
    while (driver < OPC_DRIVER_UNSTATED && strcasecmp(name, opc_benchdnn_drivers[driver]) != 0)
        driver++;
    return strcasecmp(name, "resample") ? driver : OPC_DRIVER_RESAMPLING;
}

static opc_status take_option(const batch *b, char *name)
{
    importer *im = b->importer;
    char *value = name + strcspn(name, "=");
    if (*value)
        *value++ = '\0';
    value = unquoted(value);
    for (char *letter = name; *letter; letter++)
        *letter = (char)(*letter == '_' ? '-' : tolower((unsigned char)*letter));

    /* Problems of the first two differ in form, and either word admits both. */
    opc_benchdnn_driver driver = find_driver(name);
    if (driver != OPC_DRIVER_UNSTATED) {
        im->driver = driver > OPC_DRIVER_RESAMPLING ? driver : OPC_DRIVER_UNSTATED;
        return OPC_OK;
    }
    if (!strcmp(name, "batch"))
        return include(b, value);
    if (!strcmp(name, "match"))
        return set_pattern(im, value);
    if (!strcmp(name, "reset")) {
        for (int k = 0; k < OPC_KNOBS; k++)
            im->knobs[k].list[0] = '\0';
        return set_pattern(im, "");
    }
    for (int k = 0; k < OPC_KNOBS; k++)
        if (!strcmp(name, knob_names[k])) {
            knob *set = &im->knobs[k];
            snprintf(set->list, sizeof set->list, "%s", value);
            snprintf(set->place, sizeof set->place, "%.230s:%" PRId64, b->path, b->line);
            return OPC_OK;
        }
    if (opc_is_one_of(name, run_options))
        return OPC_OK;
    return opc_fail("cannot express --%.80s%s%.80s: it is no option or driver that opcert knows",
                    name, *value ? "=" : "", value);
}

static bool is_option(const char *word)
{
    return !strncmp(word, "--", 2) || !strncasecmp(word, "-v", 2);
}

static opc_status take_word(batch *b)
{
    char *word = b->word;
    opc_status status = OPC_OK;
    if (!strncmp(word, "--", 2))
        status = take_option(b, word + 2);
    else if (*word && !is_option(word))
        status = take_problem(b, word);
    *word = '\0';
    if (status != OPC_OK && !(b->fault = strdup(opc_error())))
        return opc_no_memory();
    return status;
}

static bool is_problem(const batch *b, const char *word)
{
    return opc_problem_parse(word, b->importer->driver, &(opc_problem){0}) == OPC_OK;
}

/* A lone backslash joins two words, unless each is whole, as on a shell's command line. */
static bool continues(const batch *b, const char *next)
{
    if (b->state != BEFORE_BACKSLASH || !*b->word)
        return b->state == ENDS_IN_BACKSLASH;
    if (is_option(next))
        return false;
    bool open = strchr(",+:=", b->word[strlen(b->word) - 1]);
    return !is_problem(b, next) || (open && *next >= '0' && *next <= '9') ||
           !(is_option(b->word) || is_problem(b, b->word));
}

static opc_status take_line(void *context, char *line, int64_t number)
{
    batch *b = context;
    for (char *rest, *word = strtok_r(line, " \t", &rest); word && *word != '#';
         word = strtok_r(NULL, " \t", &rest)) {
        if (!strcmp(word, "\\")) {
            b->state = b->state == WHOLE ? BEFORE_BACKSLASH : b->state;
            continue;
        }
        if (!continues(b, word)) {
            OPC_TRY(take_word(b));
            b->line = number;
        }
        size_t before = strlen(b->word), length = strlen(word);
        b->state = word[length - 1] == '\\' ? ENDS_IN_BACKSLASH : WHOLE;
        if (before + length > MAX_WORD)
            return opc_fail("an option or problem is past the limit of %d bytes", MAX_WORD);
        memcpy(b->word + before, word, length);
        b->word[before + length - (b->state != WHOLE)] = '\0';
    }
    return OPC_OK;
}

static opc_status read_batch(importer *im, const char *path)
{
    batch b = {.importer = im, .path = strcmp(path, "-") ? path : "standard input"};
    opc_status status = opc_read_lines(path, take_line, &b);
    if (status == OPC_OK && b.state == ENDS_IN_BACKSLASH)
        return opc_fail("%s:%" PRId64 ": the file ends after a backslash", b.path, b.line);
    if (status == OPC_OK)
        status = take_word(&b);
    /* The reader has named the line that it had reached, which may be a later one. */
    if (b.fault)
        opc_set_error("%s:%" PRId64 ": %s", b.path, b.line, b.fault);
    free(b.fault);
    return status;
}

opc_status opc_read_benchdnn_as(const char *path, const char *driver, FILE *skipped,
                                opc_case_visitor visit, void *context)
{
    if (driver && find_driver(driver) == OPC_DRIVER_UNSTATED)
        return opc_fail("--benchdnn-driver is '%s', but must be conv, deconv, matmul, pool, "
                        "resampling or softmax",
                        driver);
    importer *im = calloc(1, sizeof *im);
    if (!im)
        return opc_no_memory();
    im->visit = visit;
    im->context = context;
    im->skipped = skipped;
    im->driver = find_driver(driver ? driver : "");
    opc_status status = read_batch(im, path);
    if (im->has_pattern)
        regfree(&im->pattern);
    free(im);
    return status;
}

opc_status opc_read_benchdnn(const char *path, opc_case_visitor visit, void *context)
{
    return opc_read_benchdnn_as(path, NULL, NULL, visit, context);
}
