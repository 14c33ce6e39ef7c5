#include "conformance/report/summary.h"

#include "conformance/report/certificate.h"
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

static bool has_tested(const opc_summary *summary)
{
    for (int i = 0; i < opc_run_devices(summary->run); i++) {
        opc_counts counts = opc_tally_counts(summary->tally, i, NULL, NULL);
        if (opc_is_subject(summary->run, i) && counts.checks > counts.outcome[OPC_SKIP])
            return true;
    }
    return false;
}

static const char *find_narrowing(const json_t *run)
{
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
    return NULL;
}

bool opc_is_whole_level(const json_t *run)
{
    return !find_narrowing(run);
}

static void certify(opc_summary *summary)
{
    opc_text obstacle = opc_text_over(summary->obstacle, sizeof summary->obstacle);
    const char *plain = summary->tally->total.failures          ? "checks failed"
                        : summary->conclusion != OPC_RUN_PASSED ? "the run did not pass"
                                                                : find_narrowing(summary->run);
    opc_text_add(&obstacle, "%s", plain ? plain : "");
    json_t *devices = opc_certificate_devices(summary->tally, &obstacle);
    if (!obstacle.length)
        summary->conclusion = OPC_RUN_CERTIFIED;
    json_object_set_new(summary->run, "certificate",
                        json_pack("{sb so? so}", "given", !obstacle.length, "obstacle",
                                  obstacle.length ? opc_json_text(obstacle.data) : NULL, "devices",
                                  devices));
}

static void count_weak(opc_summary *summary)
{
    int64_t cases = 0;
    for (int i = 0; i < OPC_OPS; i++)
        cases += opc_tally_coverage(summary->tally, opc_ops[i]).weak;
    json_t *lines = json_array(), *unused;
    const char *line;
    json_object_foreach (summary->tally->weak, line, unused)
        json_array_append_new(lines, json_string(line));
    json_object_set_new(summary->run, "weak",
                        json_pack("{sI so}", "cases", (json_int_t)cases, "examples", lines));
}

/* Returns the count. */
static size_t add_problem(opc_text *problem, size_t count, const char *noun, const char *what)
{
    if (count)
        opc_text_add(problem, "%s%zu %s%s %s", problem->length ? "; " : "", count, noun,
                     opc_plural((int64_t)count), what);
    return count;
}

static size_t count_stale(const json_t *run)
{
    size_t i, stale = 0;
    const json_t *rule;
    json_array_foreach (json_object_get(run, "rules"), i, rule)
        stale += opc_flag(rule, "stale");
    return stale;
}

void opc_conclude(opc_summary *summary)
{
    const json_t *run = summary->run;
    const opc_counts *total = &summary->tally->total;
    opc_text problem = opc_text_over(summary->problem, sizeof summary->problem);
    summary->conclusion = OPC_RUN_PASSED;
    if (!opc_flag(run, "complete")) {
        summary->conclusion = OPC_RUN_INCOMPLETE;
        opc_text_add(&problem, "the run stopped early");
        if (opc_int_field(run, "planned") > total->checks)
            opc_text_add(&problem, ", with %s to go",
                         opc_grouped(opc_int_field(run, "planned") - total->checks).text);
    } else if (opc_flag(run, "driver_missing") || !has_tested(summary)) {
        summary->conclusion = OPC_RUN_UNTESTED;
        opc_text_add(&problem, opc_flag(run, "driver_missing") ? "no OpenCL device was found"
                               : opc_run_has_driver(run)       ? "no check ran on a driver"
                                                               : "no check ran");
    }
    size_t lapses = add_problem(&problem, json_array_size(json_object_get(run, "broken_drivers")),
                                "driver", "could not list devices");
    lapses += add_problem(&problem, json_array_size(json_object_get(run, "vanished_devices")),
                          "device", "of the baseline vanished");
    lapses += add_problem(&problem, count_stale(run), "known fault", "no longer showed");
    if (total->unexpected || lapses)
        summary->conclusion = OPC_RUN_FAILED;

    opc_text sentence = opc_text_over(summary->sentence, sizeof summary->sentence);
    opc_text_add_counts(&sentence, total, opc_has_baseline(summary));
    if (problem.length)
        opc_text_add(&sentence, "; %s", summary->problem);
    count_weak(summary);
    certify(summary);
}

void opc_put_weakness(FILE *out, const opc_summary *summary)
{
    int64_t cases = 0, weak = opc_int_field(json_object_get(summary->run, "weak"), "cases");
    for (int i = 0; i < OPC_OPS; i++)
        cases += opc_tally_coverage(summary->tally, opc_ops[i]).cases;
    fprintf(out, "%s case%s ran, %s of them weak (" OPC_WEAK_MEANING ").", opc_grouped(cases).text,
            opc_plural(cases), opc_grouped(weak).text);
    if (weak)
        fputs(*opc_field(summary->run, "level")
                  ? "\nA level has their twins already, as with --twins."
                  : "\n" OPC_WEAK_HINT ".",
              out);
}

void opc_put_rule_outcome(FILE *out, opc_medium medium, const json_t *run, const json_t *rule)
{
    int64_t excused = opc_int_field(rule, "excused");
    opc_putf(out, medium, "%s:%d: ", opc_field(run, "baseline"), (int)opc_int_field(rule, "line"));
    if (excused)
        fprintf(out, "excused %s failure%s", opc_grouped(excused).text, opc_plural(excused));
    else if (opc_flag(rule, "stale"))
        opc_putf(out, medium,
                 "STALE: did not fire, and its example %s passed; if the fault is fixed, "
                 "delete the rule",
                 opc_field(rule, "example"));
    else
        fputs(opc_flag(rule, "applies") ? "did not fire" : "did not fire, being for another driver",
              out);
    if (*opc_field(rule, "note"))
        opc_putf(out, medium, " (%s)", opc_field(rule, "note"));
    if (*opc_field(rule, "link"))
        opc_putf(out, medium, " %s", opc_field(rule, "link"));
}
