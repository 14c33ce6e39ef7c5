/* opcert golden write and verify: both compute every case. */
#include <inttypes.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "ref/core/judge.h"
#include "tools/cli/golden.h"

typedef struct {
    const opc_golden_request *request;
    opc_golden_writer *writer;
    int64_t done, total, wrong;
    time_t shown;
    int64_t weak;
    opc_text weak_lines;
} pass;

#define NAMED_WEAK 10

static void note_weak(pass *p, const opc_case *c, bool weak)
{
    if (weak && p->weak++ < NAMED_WEAK)
        opc_text_add(&p->weak_lines, "  %s\n", c->line);
}

static void print_weak(const pass *p)
{
    if (!p->weak)
        return;
    printf("%" PRId64 " of %" PRId64 " case%s weak (" OPC_WEAK_MEANING "):\n%s", p->weak, p->total,
           p->total == 1  ? " is"
           : p->weak == 1 ? "s is"
                          : "s are",
           p->weak_lines.data);
    if (p->weak > NAMED_WEAK)
        printf("  and %" PRId64 " more%s\n", p->weak - NAMED_WEAK,
               p->request->judging.rules > 1 ? ", which the manifest marks" : "");
    const opc_selector *s = &p->request->selector;
    if (s->twins || !opc_has_given_cases(s) || s->network)
        puts("The dataset has the sharper twins that --twins adds.");
    else
        puts("With `golden write`, " OPC_WEAK_HINT ".");
}

static pass start_pass(const opc_golden_request *request, const opc_selection *selection)
{
    static char lines[NAMED_WEAK * (OPC_MAX_LINE + 4)];
    return (pass){.request = request,
                  .total = selection->count,
                  .shown = time(NULL),
                  .weak_lines = opc_text_over(lines, sizeof lines)};
}

static void show_progress(pass *p)
{
    bool terminal = isatty(STDERR_FILENO), last = ++p->done == p->total;
    time_t now = time(NULL);
    if (!last && now - p->shown < (terminal ? 1 : 10))
        return;
    p->shown = now;
    fprintf(stderr, "%" PRId64 " of %" PRId64 " cases%c", p->done, p->total,
            terminal && !last ? '\r' : '\n');
}

static opc_status write_case(void *context, const opc_case *c)
{
    pass *p = context;
    bool weak;
    OPC_TRY(opc_golden_add(p->writer, c, &weak));
    note_weak(p, c, weak);
    show_progress(p);
    return OPC_OK;
}

static void add_size(opc_text *text, double bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    int unit = 0;
    for (bytes /= 1000; bytes >= 1000 && unit + 1 < OPC_COUNT(units); unit++)
        bytes /= 1000;
    opc_text_add(text, "%.1f %s", ceil(bytes * 10) / 10, units[unit]);
}

static opc_status write_all(pass *p, const opc_selection *selection)
{
    const opc_golden_request *r = p->request;
    opc_golden_size size = {0};
    OPC_TRY(opc_selection_each(selection, opc_golden_measure, &size));
    char buffer[64];
    opc_text text = opc_text_over(buffer, sizeof buffer);
    add_size(&text, size.most);
    OPC_TRY(opc_golden_create(r->dir, r->judging, r->tier, &p->writer));
    printf("Writing %" PRId64 " case%s to %s: at most %s\n", p->total, p->total == 1 ? "" : "s",
           r->dir, buffer);
    fflush(stdout);

    struct statvfs disk;
    if (!statvfs(r->dir, &disk) && disk.f_blocks &&
        (double)disk.f_bavail * (double)disk.f_frsize < size.least) {
        text = opc_text_over(buffer, sizeof buffer);
        add_size(&text, (double)disk.f_bavail * (double)disk.f_frsize);
        return opc_fail("%s: the dataset does not fit: only %s of space is free", r->dir, buffer);
    }
    OPC_TRY(opc_selection_each(selection, write_case, p));
    return opc_golden_finish(p->writer);
}

int opc_golden_write_command(const opc_golden_request *request, const opc_selection *selection)
{
    pass p = start_pass(request, selection);
    opc_status status = p.total ? write_all(&p, selection) : opc_fail("this shard has no cases");
    opc_golden_writer_free(p.writer);
    if (status != OPC_OK)
        return opc_refuse();
    print_weak(&p);
    printf("Wrote %s/manifest.json\n", request->dir);
    return OPC_EXIT_PASS;
}

static opc_status verify_case(void *context, const opc_case *c)
{
    pass *p = context;
    bool weak;
    opc_status status =
        opc_golden_verify(p->request->dir, c, p->request->judging, p->request->tier, &weak);
    note_weak(p, c, weak);
    if (status == OPC_WRONG) {
        printf("%s\n  %s\n", opc_error(), c->line);
        p->wrong++;
    }
    show_progress(p);
    return status == OPC_WRONG ? OPC_OK : status;
}

int opc_golden_verify_command(const opc_golden_request *request, const opc_selection *selection)
{
    pass p = start_pass(request, selection);
    printf("%s: the hashes match\n", request->dir);
    fflush(stdout);
    if (opc_selection_each(selection, verify_case, &p) != OPC_OK)
        return opc_refuse();
    print_weak(&p);
    printf("%s: %" PRId64 " of %" PRId64 " cases hold what opcert computes\n", request->dir,
           p.total - p.wrong, p.total);
    return p.wrong ? OPC_EXIT_FAIL : p.total ? OPC_EXIT_PASS : OPC_EXIT_UNTESTED;
}
