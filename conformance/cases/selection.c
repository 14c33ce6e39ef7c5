#include "conformance/cases/selection.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <unistd.h>

#include "conformance/cases/generated.h"
#include "conformance/devices/program.h"
#include "conformance/plan/standalone.h"
#include "datasets/golden.h"
#include "ref/core/random.h"
#include "ref/core/twins.h"

/*
 * A line of the spool: the sampled variant or "-", a space, a character for its builds, and the
 * case; then perhaps a tab and a kernel's line.
 */
#define MAX_RECORD (OPC_MAX_LINE + OPC_MAX_KERNEL_LINE + 64)

static const int level_kernels[OPC_LEVELS] = {24, 300, 5000};

/* A soak has a generated kernel for so many cases, which take about as long as its build. */
#define SOAK_CASES_A_KERNEL 250

/* The hashes of the records so far: eight bytes a case, and all that grows with a selection. */
typedef struct {
    uint64_t *slot;
    size_t size, used;
} hash_set;

typedef struct {
    const opc_selector *selector;
    opc_selection *selection;
    opc_patterns filter;
    hash_set seen;
    struct sha256_ctx hash;
    int64_t offered;
    int64_t parts; /* that go to the shards in turn: a case, or all cases of one kernel */
    char last_kernel[OPC_MAX_KERNEL_LINE + 1];
    FILE *given; /* for --kernels: the lines of the given cases that generated kernels take */
} collector;

static uint64_t *slot_for(const hash_set *set, uint64_t hash)
{
    size_t i = hash & (set->size - 1);
    while (set->slot[i] && set->slot[i] != hash)
        i = (i + 1) & (set->size - 1);
    return &set->slot[i];
}

static opc_status make_room(hash_set *set)
{
    if (2 * set->used < set->size)
        return OPC_OK;
    hash_set larger = {.size = set->size ? 2 * set->size : 1024, .used = set->used};
    larger.slot = calloc(larger.size, sizeof *larger.slot);
    if (!larger.slot)
        return opc_no_memory();
    for (size_t i = 0; i < set->size; i++)
        if (set->slot[i])
            *slot_for(&larger, set->slot[i]) = set->slot[i];
    free(set->slot);
    *set = larger;
    return OPC_OK;
}

static bool matches(const opc_patterns *patterns, const opc_case *c)
{
    return opc_patterns_match(patterns, c->line) || opc_patterns_match(patterns, c->id);
}

static bool is_selected(const collector *all, const opc_case *c)
{
    const opc_selector *selector = all->selector;
    return (!selector->ops || selector->ops >> c->op->index & 1) &&
           (!selector->filter || matches(&all->filter, c)) && !matches(&selector->excluded, c);
}

static opc_status collect(void *context, const opc_case *c, opc_sample sample)
{
    collector *all = context;
    const opc_selector *selector = all->selector;
    all->offered++;
    if (!is_selected(all, c))
        return OPC_OK;

    char record[MAX_RECORD], hex[17];
    int length = snprintf(record, sizeof record, "%s %c%s%s%s\n",
                          sample.variant ? sample.variant->name : "-",
                          '0' + (sample.builds >> OPC_UNOPTIMISED), c->line,
                          sample.kernel[0] ? "\t" : "", sample.kernel);
    const char *lines = strchr(record, ' ') + 2;
    opc_sha256_hex(lines, strlen(lines), hex, 16);
    uint64_t hash = strtoull(hex, NULL, 16) | UINT64_C(1) << 63;
    OPC_TRY(make_room(&all->seen));
    uint64_t *slot = slot_for(&all->seen, hash);
    if (*slot)
        return OPC_OK;
    *slot = hash;

    sha256_update(&all->hash, (size_t)length, (const uint8_t *)record);
    all->seen.used++;
    all->parts += !sample.kernel[0] || strcmp(sample.kernel, all->last_kernel) != 0;
    memcpy(all->last_kernel, sample.kernel, strlen(sample.kernel) + 1);
    if ((all->parts - 1) % selector->shards == selector->shard - 1) {
        fputs(record, all->selection->spool);
        all->selection->count += !sample.kernel[0];
        all->selection->bytes += length;
    }
    return OPC_OK;
}

opc_status opc_check_memory(const opc_case *c, double max_memory)
{
    if (opc_case_memory(c) <= max_memory)
        return OPC_OK;
    return opc_fail("%s: it needs %.6g MiB, past the limit of %.6g MiB that --max-memory sets",
                    c->line, opc_case_memory(c) / 0x1p20, max_memory / 0x1p20);
}

opc_status opc_check_work(const opc_case *c, double max_work)
{
    if (opc_case_work(c) <= max_work)
        return OPC_OK;
    return opc_fail(
        "%s: its outputs times their terms are %.3g, past the limit of %.3g that --max-work sets",
        c->line, opc_case_work(c), max_work);
}

/* Each twin is a case like any other, which --filter and --exclude take or leave. */
static opc_status collect_twins(collector *all, const opc_case *c, opc_twin_mode mode,
                                opc_case_visitor visit)
{
    opc_case twins[OPC_MAX_TWINS];
    const opc_selector *s = all->selector;
    int count = s->no_twins ? 0 : opc_twins_of(c, s->same_output ? OPC_SAME_OUTPUT : mode, twins);
    for (int i = 0; i < count; i++)
        OPC_TRY(visit(all, &twins[i]));
    return OPC_OK;
}

static opc_status collect_within_limits(void *context, const opc_case *c)
{
    collector *all = context;
    size_t before = all->seen.used;
    OPC_TRY(collect(context, c, (opc_sample){0}));
    if (all->seen.used == before)
        return OPC_OK;
    if (all->given && opc_generated_variant.takes(c))
        fprintf(all->given, "%s\n", c->line);
    OPC_TRY(opc_check_memory(c, all->selector->max_memory));
    return opc_check_work(c, all->selector->max_work);
}

static opc_status collect_with_twins(void *context, const opc_case *c)
{
    OPC_TRY(collect_within_limits(context, c));
    return collect_twins(context, c, OPC_ANY_OUTPUT, collect_within_limits);
}

static opc_status collect_given(void *context, const opc_case *c)
{
    const collector *all = context;
    return (all->selector->twins ? collect_with_twins : collect_within_limits)(context, c);
}

static opc_status collect_unsampled(void *context, const opc_case *c)
{
    return collect(context, c, (opc_sample){0});
}

static opc_status collect_of_level(void *context, const opc_case *c, opc_sample sample)
{
    OPC_TRY(collect(context, c, sample));
    return collect_twins(context, c, OPC_FEWEST, collect_unsampled);
}

static opc_status collect_corpus(collector *all)
{
    opc_case c;
    opc_sample sample = {0};
    for (int place = 0; opc_corpus_next(&place, sample.kernel, &c);)
        OPC_TRY(collect(all, &c, sample));
    return OPC_OK;
}

static opc_status collect_level(collector *all)
{
    const opc_selector *s = all->selector;
    opc_level level = OPC_SMOKE;
    while (level < OPC_LEVELS && strcasecmp(s->level, opc_level_names[level]) != 0)
        level++;
    if (level == OPC_LEVELS)
        return opc_fail("unknown level '%s'; the levels are smoke, standard and full", s->level);
    OPC_TRY(opc_level_cases_of(s->ops, level, s->seed, collect_of_level, all));
    /* They are drawn for all ops and then narrowed, so a narrowed level is a part of the whole. */
    for (int i = 0; i < level_kernels[level]; i++)
        if (!s->ops || s->ops >> opc_random_kernel_op(s->seed, i) & 1)
            OPC_TRY(opc_random_kernel(s->seed, i, 0, collect, all));
    return level == OPC_SMOKE ? OPC_OK : collect_corpus(all);
}

/* The given cases take turns. */
static opc_status collect_kernels_of_given(collector *all)
{
    if (all->seen.used && !ftell(all->given))
        return opc_fail("--kernels: generated kernels take only %s, and none of these is one",
                        opc_generated_variant.cases);
    char line[OPC_MAX_LINE + 2];
    rewind(all->given);
    for (int i = 0; all->seen.used && i < all->selector->kernels; i++) {
        if (!fgets(line, sizeof line, all->given) &&
            (fseek(all->given, 0, SEEK_SET) || !fgets(line, sizeof line, all->given)))
            return opc_fail("cannot read the cases back from their temporary file");
        opc_case c;
        OPC_TRY(opc_case_read(strsep(&(char *){line}, "\n"), &c));
        OPC_TRY(collect(all, &c, opc_random_kernel_for(all->selector->seed, i, &c)));
    }
    return OPC_OK;
}

/* Only a kernel that has a selected case, and that no level has brought, counts. */
static opc_status collect_own_kernels(collector *all)
{
    enum { PATIENCE = 20000 };
    const opc_selector *s = all->selector;
    for (int64_t i = 0, kept = 0, last = 0; kept < s->kernels && i < last + PATIENCE; i++) {
        size_t before = all->seen.used;
        OPC_TRY(opc_random_kernel(s->seed, i, s->ops, collect, all));
        kept += all->seen.used > before;
        last = all->seen.used > before ? i : last;
    }
    return OPC_OK;
}

static opc_status strike_off(void *wanted, const opc_case *c)
{
    json_object_del(wanted, c->line);
    return OPC_OK;
}

static opc_status collect_lines(collector *all)
{
    const opc_selector *s = all->selector;
    json_t *wanted = json_object();
    opc_status status = OPC_OK;
    for (int i = 0; i < s->line_count && status == OPC_OK; i++) {
        opc_case c;
        if ((status = opc_case_read(s->lines[i], &c)) != OPC_OK)
            break;
        json_object_set_new(wanted, c.line, json_true());
        status = collect_given(all, &c);
    }
    if (status == OPC_OK && s->golden && s->line_count)
        status = opc_golden_cases(s->golden, strike_off, wanted);
    if (status == OPC_OK && s->golden && json_object_size(wanted))
        status = opc_fail("%s does not hold the case '%s'", s->golden,
                          json_object_iter_key(json_object_iter(wanted)));
    json_decref(wanted);
    return status;
}

static opc_status collect_sources(collector *all)
{
    const opc_selector *selector = all->selector;
    if (selector->golden && selector->twins)
        return opc_fail("a dataset holds only its own cases: give --twins to `golden write`");
    if (selector->kernels && opc_has_given_cases(selector))
        OPC_TRY(opc_temporary_file(&all->given));
    OPC_TRY(collect_lines(all));
    if (selector->case_file)
        OPC_TRY(opc_read_case_file(selector->case_file, collect_given, all));
    if (selector->benchdnn)
        OPC_TRY(opc_read_benchdnn_as(selector->benchdnn, selector->benchdnn_driver,
                                     selector->skip_unsupported ? stderr : NULL, collect_given,
                                     all));
    if (selector->network)
        OPC_TRY(opc_network_cases(selector->network, collect_with_twins, all));
    if (selector->golden && !selector->line_count)
        OPC_TRY(opc_golden_cases(selector->golden, collect_given, all));
    if (selector->offer)
        OPC_TRY(opc_program_cases(selector->offer, selector->seed, collect_given, all));
    if (all->given)
        OPC_TRY(collect_kernels_of_given(all));
    if (selector->by_default && selector->kernel_line &&
        opc_kernel_variant(opc_ops[0], selector->kernel_line) == &opc_generated_variant)
        OPC_TRY(opc_random_cases_for(selector->kernel_line, selector->seed, selector->ops, collect,
                                     all));
    else if (selector->level)
        OPC_TRY(collect_level(all));
    if (selector->kernels && !all->given)
        OPC_TRY(collect_own_kernels(all));
    if (!all->offered)
        return opc_fail("the selection holds no case");
    if (!all->seen.used)
        return opc_fail("none of the %lld cases matches --op and --filter%s",
                        (long long)all->offered,
                        selector->excluded.count ? ", and escapes --exclude" : "");
    return OPC_OK;
}

opc_status opc_temporary_file(FILE **spool)
{
    const char *named = getenv("TMPDIR"), *folder = named && *named ? named : P_tmpdir;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/opcert-XXXXXX", folder);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0 || unlink(path) || !(*spool = fdopen(file, "w+")))
        return opc_fail("cannot make a temporary file in %s: %s", folder, strerror(errno));
    return OPC_OK;
}

static opc_status start(collector *all, const opc_selector *selector, opc_selection *selection)
{
    *all = (collector){.selector = selector, .selection = selection};
    *selection = (opc_selection){0};
    sha256_init(&all->hash);
    opc_status status =
        selector->filter ? opc_patterns_add(&all->filter, "--filter", selector->filter) : OPC_OK;
    if (status == OPC_OK)
        status = opc_temporary_file(&selection->spool);
    if (status != OPC_OK)
        opc_patterns_release(&all->filter);
    return status;
}

static opc_status finish(collector *all, opc_status status)
{
    opc_selection *selection = all->selection;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(&all->hash, sizeof digest, digest);
    opc_sha256_hex(digest, sizeof digest, selection->hash, sizeof selection->hash - 1);
    opc_patterns_release(&all->filter);
    free(all->seen.slot);
    if (all->given)
        fclose(all->given);
    if (status == OPC_OK && (fflush(selection->spool) || ferror(selection->spool)))
        status = opc_fail("cannot keep the cases in a temporary file: %s", strerror(errno));
    if (status != OPC_OK)
        opc_selection_release(selection);
    return status;
}

opc_status opc_select(const opc_selector *selector, opc_selection *selection)
{
    collector all;
    OPC_TRY(start(&all, selector, selection));
    return finish(&all, collect_sources(&all));
}

opc_status opc_select_random(const opc_selector *selector, uint64_t seed, int count,
                             opc_selection *selection)
{
    collector all;
    OPC_TRY(start(&all, selector, selection));
    opc_status status = OPC_OK;
    for (int i = 0; i * SOAK_CASES_A_KERNEL < count && status == OPC_OK; i++) {
        int cases = (int)opc_min(SOAK_CASES_A_KERNEL, count - i * SOAK_CASES_A_KERNEL);
        status =
            opc_soak_cases(i ? opc_random(seed, 0, (uint64_t)i).v[0] : seed, cases, collect, &all);
        if (status == OPC_OK)
            status = opc_random_kernel(seed, i, 0, collect, &all);
    }
    return finish(&all, status);
}

void opc_selection_release(opc_selection *selection)
{
    if (selection->spool)
        fclose(selection->spool);
    selection->spool = NULL;
}

/* The bytes from `offset` to the end of their line, or -1. */
static ssize_t read_record(const opc_selection *selection, int64_t offset, char *record)
{
    ssize_t length = pread(fileno(selection->spool), record, MAX_RECORD, offset);
    char *end = length > 0 ? memchr(record, '\n', (size_t)length) : NULL;
    if (!end)
        return -1;
    *end = '\0';
    return end - record + 1;
}

opc_status opc_select_op(const opc_selection *whole, const opc_op *op, opc_selection *part)
{
    *part = (opc_selection){0};
    OPC_TRY(opc_temporary_file(&part->spool));
    for (int64_t offset = 0; offset < whole->bytes;) {
        char record[MAX_RECORD];
        ssize_t length = read_record(whole, offset, record);
        if (length < 0)
            return opc_fail("cannot read the cases back from their temporary file");
        offset += length;
        const char *line = record + strcspn(record, " ") + 2; /* after the variant and the flag */
        if (strcspn(line, " ") == strlen(op->name) && !strncmp(line, op->name, strlen(op->name))) {
            part->bytes += fprintf(part->spool, "%s\n", record);
            part->count++;
        }
    }
    return fflush(part->spool) || ferror(part->spool)
               ? opc_fail("cannot write a temporary file: %m")
               : OPC_OK;
}

opc_status opc_selection_read(const opc_selection *selection, int64_t *offset, opc_case *c,
                              opc_sample *sample)
{
    char record[MAX_RECORD], *rest = record;
    ssize_t length = read_record(selection, *offset, record);
    if (length < 0)
        return opc_fail("cannot read the cases back from their temporary file");
    *offset += length;
    const char *variant = strsep(&rest, " ");
    const char *flag = strsep(&rest, "\t");
    OPC_TRY(opc_case_read(flag + 1, c));
    sample->variant = opc_variant_find(c->op, variant);
    sample->builds = (unsigned)(*flag - '0') << OPC_UNOPTIMISED;
    snprintf(sample->kernel, sizeof sample->kernel, "%s", rest ? rest : "");
    return OPC_OK;
}

int64_t opc_selection_align(const opc_selection *selection, int64_t offset)
{
    char record[MAX_RECORD];
    ssize_t length = offset ? read_record(selection, offset - 1, record) : 1;
    return length < 0 ? selection->bytes : offset - 1 + length;
}

opc_status opc_selection_each(const opc_selection *selection, opc_case_visitor visit, void *context)
{
    for (int64_t offset = 0; offset < selection->bytes;) {
        opc_case c;
        opc_sample sample;
        OPC_TRY(opc_selection_read(selection, &offset, &c, &sample));
        if (!sample.kernel[0])
            OPC_TRY(visit(context, &c));
    }
    return OPC_OK;
}
