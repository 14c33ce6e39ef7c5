#include "conformance/report/summary.h"

#include "conformance/report/escape.h"
#include "conformance/report/run.h"

const char *const opc_conclusion_names[] = {"certified", "passed", "failed", "incomplete",
                                            "untested"};

int opc_exit_status(opc_conclusion conclusion)
{
    if (conclusion == OPC_RUN_UNTESTED)
        return OPC_EXIT_UNTESTED;
    return conclusion <= OPC_RUN_PASSED ? OPC_EXIT_PASS : OPC_EXIT_FAIL;
}

void opc_text_add_counts(opc_text *text, const opc_counts *counts, bool baseline)
{
    int64_t skipped = counts->outcome[OPC_SKIP], ran = counts->checks - skipped;
    if (counts->failures)
        opc_text_add(text, "%s of ", opc_grouped(counts->failures).text);
    opc_text_add(text, "%s check%s %s", opc_grouped(ran).text, opc_plural(ran),
                 counts->failures ? "failed" : "passed");
    if (skipped)
        opc_text_add(text, ", %s skipped", opc_grouped(skipped).text);
    if (baseline && counts->unexpected)
        opc_text_add(text, "; %s change%s from the baseline", opc_grouped(counts->unexpected).text,
                     opc_plural(counts->unexpected));
    else if (counts->failures && !counts->unexpected)
        opc_text_add(text, "; every failure is expected by the baseline");
}

/* Of the devices that the verdict is about, those that ran a check and those that ran none. */
static void count_subjects(const opc_summary *summary, int *tested, int *idle)
{
    *tested = *idle = 0;
    for (int i = 0; i < opc_run_devices(summary->run); i++) {
        opc_counts counts = opc_tally_counts(summary->tally, i, NULL, NULL);
        if (opc_is_subject(summary->run, i))
            ++*(counts.checks > counts.outcome[OPC_SKIP] ? tested : idle);
    }
}

static const char *find_obstacle(const opc_summary *summary, int idle)
{
    const json_t *run = summary->run;
    if (summary->tally->total.failures)
        return "checks failed";
    if (summary->conclusion != OPC_RUN_PASSED)
        return "the run did not pass";
    if (!opc_run_has_driver(run))
        return "no OpenCL driver was tested";
    if (strcmp(opc_field(run, "level"), opc_level_names[OPC_FULL]) != 0 ||
        json_number_value(json_object_get(run, "minutes")) > 0)
        return "that takes --level full";
    if (opc_flag(run, "filtered"))
        return "the level was filtered";
    if (opc_int_field(run, "shards") > 1)
        return "this is one shard; merge them all with opcert report";
    if (*opc_field(run, "kernel_dir") || *opc_field(run, "build_options"))
        return "the kernels or their build options were not the stock ones";
    return idle ? "a device skipped every check" : NULL;
}

void opc_conclude(opc_summary *summary)
{
    const json_t *run = summary->run;
    const opc_counts *total = &summary->tally->total;
    int64_t broken = (int64_t)json_array_size(json_object_get(run, "broken_drivers"));
    int tested, idle;
    count_subjects(summary, &tested, &idle);

    opc_text problem = opc_text_over(summary->problem, sizeof summary->problem);
    summary->conclusion = OPC_RUN_PASSED;
    if (!opc_flag(run, "complete")) {
        summary->conclusion = OPC_RUN_INCOMPLETE;
        opc_text_add(&problem, "the run stopped early");
        if (opc_int_field(run, "planned") > total->checks)
            opc_text_add(&problem, ", with %s to go",
                         opc_grouped(opc_int_field(run, "planned") - total->checks).text);
    } else if (broken) {
        opc_text_add(&problem, "%d driver%s could not list devices", (int)broken,
                     opc_plural(broken));
    } else if (opc_flag(run, "driver_missing") || !tested) {
        summary->conclusion = OPC_RUN_UNTESTED;
        opc_text_add(&problem, opc_flag(run, "driver_missing") ? "no OpenCL device was found"
                               : opc_run_has_driver(run)       ? "no check ran on a driver"
                                                               : "no check ran");
    }
    if (total->unexpected || broken)
        summary->conclusion = OPC_RUN_FAILED;

    opc_text sentence = opc_text_over(summary->sentence, sizeof summary->sentence);
    opc_text_add_counts(&sentence, total, opc_has_baseline(summary));
    if (problem.length)
        opc_text_add(&sentence, "; %s", summary->problem);
    if (!(summary->obstacle = find_obstacle(summary, idle)))
        summary->conclusion = OPC_RUN_CERTIFIED;
}
