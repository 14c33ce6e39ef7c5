#include "conformance/report/tests/fixture.h"

#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char *scratch, *last_contents;
static json_t *devices;

void enter_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    ck_assert_int_gt(asprintf(&scratch, "%s/opcert-XXXXXX", parent ? parent : "/tmp"), 0);
    ck_assert_ptr_nonnull(mkdtemp(scratch));
    ck_assert_int_eq(chdir(scratch), 0);
    ck_assert_ptr_nonnull(freopen("stdout", "w", stdout));
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place)
{
    (void)about, (void)kind, (void)place;
    return remove(path);
}

void leave_scratch(void)
{
    ck_assert_int_eq(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    free(scratch);
    free(last_contents);
    json_decref(devices);
}

opc_run_info made_up_run(void)
{
    static char *const command[] = {"opcert", "run", NULL};
    json_decref(devices);
    devices = json_pack("[{ss ss ss ss s{ss}} {ss ss}]", "name", "gpu", "type", "gpu", "platform",
                        "Test Platform", "driver_version", "1.10+git", "kernels", "direct.cl", "00",
                        "name", "cpu:sse2", "type", "host");
    return (opc_run_info){.command = command,
                          .seed = 1,
                          .level = "full",
                          .shard = 1,
                          .shards = 1,
                          .selection = "0123456789abcdef",
                          .devices = devices};
}

opc_recorder *open_recorder(const opc_run_info *run, opc_recorder_options options)
{
    opc_recorder *recorder;
    ck_assert_ok(opc_recorder_open(run, &options, &recorder));
    return recorder;
}

static const opc_case *case_of(int seed)
{
    static opc_case c;
    opc_test_case(&c, "convert src=4 seed=%d", seed);
    return &c;
}

const char *id_of(int seed)
{
    return case_of(seed)->id;
}

void record(opc_recorder *recorder, int seed, const char *device, opc_outcome status)
{
    const opc_case *c = case_of(seed);
    opc_check check = {c->id, c->line, device, "direct", "generic", .status = status};
    check.reason = status == OPC_PASS ? NULL : "it went wrong";
    ck_assert_ok(opc_recorder_add(recorder, c, &check));
}

const char *contents(const char *path)
{
    fflush(stdout);
    FILE *file = fopen(path, "r");
    ck_assert_msg(file, "%s is missing", path);
    size_t size = 0;
    free(last_contents);
    last_contents = NULL;
    ssize_t length = getdelim(&last_contents, &size, '\0', file);
    fclose(file);
    return length < 0 ? "" : last_contents;
}

void write_text(const char *path, const char *mode, const char *format, ...)
{
    FILE *file = fopen(path, mode);
    ck_assert_ptr_nonnull(file);
    va_list args;
    va_start(args, format);
    vfprintf(file, format, args);
    va_end(args);
    ck_assert_int_eq(fclose(file), 0);
}

int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
