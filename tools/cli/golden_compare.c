/* opcert golden compare: judges a folder of outputs as if it were a device. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "datasets/npy.h"
#include "datasets/safetensors.h"
#include "tools/cli/golden.h"

/* Not the folder's name, so that a baseline from one folder of outputs serves for the next. */
#define DEVICE "outputs"

typedef struct {
    const opc_golden_request *request;
    opc_recorder *recorder;
} comparison;

static opc_status read_safetensors(const char *path, const opc_tensor *dst, void **dense)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return opc_fail("%s: %s", path, strerror(errno));
    opc_safetensors reader;
    opc_status status = opc_safetensors_open(&reader, file);
    if (status == OPC_OK)
        status = opc_safetensors_read(&reader, "dst", dst, dense);
    opc_safetensors_close(&reader);
    if (status != OPC_OK)
        opc_set_error("%s: %s", path, opc_error());
    return status;
}

/* The caller frees `dense`, even after a failure, which `cause` names. */
static opc_status read_output(const char *folder, const opc_case *c, void **dense,
                              const char **cause)
{
    char npy[PATH_MAX + 1], safetensors[PATH_MAX + 1];
    snprintf(npy, sizeof npy, "%s/%s.npy", folder, c->id);
    snprintf(safetensors, sizeof safetensors, "%s/%s.safetensors", folder, c->id);
    bool has_npy = !access(npy, F_OK), has_safetensors = !access(safetensors, F_OK);
    *cause = has_npy || has_safetensors ? "unreadable output" : "missing output";
    if (has_npy && has_safetensors)
        return opc_fail("both %s and %s exist; remove the stale one", npy, safetensors);
    if (has_safetensors)
        return read_safetensors(safetensors, &c->dst, dense);
    if (!has_npy)
        return opc_fail("neither %s nor %s exists", npy, safetensors);
    *dense = opc_alloc(opc_bytes(&c->dst));
    return *dense ? opc_npy_read(npy, &c->dst, *dense) : opc_no_memory();
}

static opc_status compare_case(void *context, const opc_case *c)
{
    const comparison *job = context;
    opc_result *result;
    OPC_TRY(opc_golden_result(job->request->dir, c, job->request->judging, &result));

    char buffer[4096];
    opc_text reason = opc_text_over(buffer, sizeof buffer);
    opc_check check = {
        .id = c->id, .line = c->line, .device = DEVICE, .variant = "stored", .build = "generic"};
    void *dense = NULL;
    const char *cause;
    opc_status status = read_output(job->request->outputs, c, &dense, &cause);
    if (status == OPC_OK) {
        opc_verdict verdict;
        opc_judge_dense(result, dense, &verdict);
        opc_check_set_verdict(&check, result, dense, &verdict, &reason);
    } else {
        opc_text_add(&reason, "%s: %s", cause, opc_error());
        check.status = OPC_FAIL;
        check.cause = cause;
        check.reason = buffer;
    }
    if (status != OPC_NO_MEMORY)
        status = opc_recorder_add(job->recorder, c, &check);
    free(dense);
    opc_result_free(result);
    return status;
}

static opc_status check_folder(const char *path)
{
    struct stat about;
    if (stat(path, &about))
        return opc_fail("%s: %s", path, strerror(errno));
    return S_ISDIR(about.st_mode) ? OPC_OK : opc_fail("%s: OUTPUTS must be a folder", path);
}

int opc_golden_compare_command(const opc_golden_request *request, const opc_selection *selection)
{
    if (check_folder(request->outputs) != OPC_OK)
        return opc_refuse();
    const opc_selector *selector = &request->selector;
    opc_run_info run = {
        .command = opc_command_line,
        .filtered = selector->ops || selector->filter || selector->line_count,
        .shard = selector->shard,
        .shards = selector->shards,
        .selection = selection->hash,
        .golden = request->dir,
        .devices = json_pack("[{s:s, s:s}]", "name", DEVICE, "type", "host"),
        .broken_drivers = json_array(),
        .checks = selection->count,
    };
    comparison job = {.request = request};
    int exit_status;
    if (opc_recorder_open(&run, &request->reports, &job.recorder) != OPC_OK) {
        exit_status = opc_refuse();
    } else if (opc_selection_each(selection, compare_case, &job) != OPC_OK) {
        exit_status = opc_refuse();
        opc_recorder_close(job.recorder, false);
    } else {
        exit_status = opc_recorder_close(job.recorder, true);
    }
    json_decref(run.devices);
    json_decref(run.broken_drivers);
    return exit_status;
}
