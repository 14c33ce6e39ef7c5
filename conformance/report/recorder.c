#include "conformance/report/recorder.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "conformance/report/baseline.h"
#include "conformance/report/certificate.h"
#include "conformance/report/console.h"
#include "conformance/report/escape.h"
#include "conformance/report/folder.h"
#include "conformance/report/known_faults.h"
#include "conformance/report/names.h"
#include "conformance/report/run.h"
#include "conformance/report/summary.h"

/* Failures that are printed as they come. The findings stand for the rest. */
#define MOST_SHOWN 20

struct opc_recorder {
    opc_recorder_options options;
    opc_tally tally;
    opc_console console;
    opc_baseline baseline;
    opc_journal journal;
    opc_staged failures;
    opc_map earlier; /* the checks of the run being resumed */
    int shown;
    bool left_out; /* a failure was not printed */
    bool lost;     /* a check could not be stored */
};

void opc_recorder_say(opc_recorder *recorder, const char *format, ...)
{
    char news[4096], *safe;
    va_list args;
    va_start(args, format);
    vsnprintf(news, sizeof news, format, args);
    va_end(args);
    size_t length;
    FILE *out = open_memstream(&safe, &length);
    if (!out)
        return;
    opc_put_block(out, OPC_FOR_TERMINAL, news);
    fclose(out);
    opc_console_print(&recorder->console, safe);
    free(safe);
}

static opc_status count_check(opc_recorder *recorder, const opc_case *c, const opc_check *check)
{
    opc_check judged = *check;
    const char *expected = opc_baseline_judge(&recorder->baseline, c, &judged);
    OPC_TRY(opc_tally_add(&recorder->tally, c, &judged, expected));
    if (recorder->failures.out && opc_is_failure(check->status))
        opc_put_list_line(recorder->failures.out, check);
    if (recorder->tally.last_shown && (recorder->shown < MOST_SHOWN || recorder->options.gtest)) {
        recorder->shown++;
        opc_console_print(&recorder->console, recorder->tally.last_shown);
    } else if (expected && !recorder->left_out) {
        recorder->left_out = true;
        opc_recorder_say(recorder, "(From here on, only some failures are printed as they come.)");
    }
    return OPC_OK;
}

opc_status opc_recorder_add(opc_recorder *recorder, const opc_case *c, const opc_check *check)
{
    opc_status status = recorder->options.out ? opc_journal_add(&recorder->journal, check) : OPC_OK;
    if (status == OPC_OK)
        status = count_check(recorder, c, check);
    recorder->lost |= status != OPC_OK;
    opc_console_progress(&recorder->console, &recorder->tally.total);
    return status;
}

opc_status opc_recorder_add_stored(void *context, const opc_check *check)
{
    opc_recorder *recorder = context;
    OPC_TRY(opc_tally_recall(&recorder->tally, check));
    return opc_recorder_add(recorder, &recorder->tally.recalled, check);
}

bool opc_recorder_has(const opc_recorder *recorder, const opc_check *check)
{
    return recorder->earlier.count &&
           opc_map_find(&recorder->earlier, opc_check_key_on(check, check->device));
}

bool opc_recorder_failing(const opc_recorder *recorder)
{
    return recorder->tally.total.unexpected > 0;
}

opc_progress opc_recorder_progress(const opc_recorder *recorder)
{
    const opc_counts *total = &recorder->tally.total;
    opc_progress progress = {
        total->checks - total->outcome[OPC_SKIP], total->outcome[OPC_SKIP], total->unexpected,
        json_array_size(recorder->baseline.vanished) ||
            json_array_size(json_object_get(recorder->tally.run, "broken_drivers"))};
    for (int i = 0; i < recorder->baseline.rules.count; i++)
        progress.faults += opc_rule_is_stale(&recorder->baseline.rules.item[i]);
    return progress;
}

opc_status opc_recorder_findings(const opc_recorder *recorder, opc_findings *findings)
{
    OPC_TRY(opc_findings_of(&recorder->tally.evidence, recorder->options.out, findings));
    while (findings->count && findings->item[findings->count - 1].rule)
        findings->count--;
    return OPC_OK;
}

static opc_status count_earlier(void *context, const opc_check *check)
{
    opc_recorder *recorder = context;
    if (!opc_map_add(&recorder->earlier, opc_check_key_on(check, check->device)))
        return opc_no_memory();
    OPC_TRY(opc_tally_recall(&recorder->tally, check));
    return count_check(recorder, &recorder->tally.recalled, check);
}

static opc_status match_earlier_run(json_t *run, const char *dir)
{
    json_t *earlier;
    OPC_TRY(opc_run_read(dir, &earlier));
    opc_status status = opc_run_continues(run, earlier);
    json_object_set(run, "started", json_object_get(earlier, "started"));
    json_decref(earlier);
    return status == OPC_OK ? OPC_OK : opc_fail("cannot resume %s: %s", dir, opc_error());
}

static void write_run(FILE *out, const opc_summary *summary)
{
    json_dumpf(summary->run, out, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    fputc('\n', out);
}

static opc_status write_file(const opc_summary *summary, const char *name,
                             void (*write)(FILE *, const opc_summary *))
{
    opc_staged file;
    OPC_TRY(opc_staged_open(&file, summary->dir, name));
    write(file.out, summary);
    return opc_staged_commit(&file);
}

static opc_status open_folder(opc_recorder *recorder)
{
    const char *dir = recorder->options.out;
    OPC_TRY(opc_journal_open(&recorder->journal, dir,
                             recorder->options.resume      ? OPC_RESUME_RESULTS
                             : recorder->options.overwrite ? OPC_REPLACE_RESULTS
                                                           : OPC_KEEP_RESULTS));
    bool begun = recorder->journal.bytes || !access(opc_path_in(dir, "run.json").text, F_OK);
    if (begun)
        OPC_TRY(match_earlier_run(recorder->tally.run, dir));
    OPC_TRY(opc_staged_open(&recorder->failures, dir, "failures.csv"));
    if (begun) {
        OPC_TRY(opc_journal_mend(&recorder->journal));
        OPC_TRY(opc_folder_read(dir, count_earlier, recorder));
        opc_recorder_say(recorder, "Resuming after %s check%s.",
                         opc_grouped(recorder->tally.total.checks).text,
                         opc_plural(recorder->tally.total.checks));
    }
    return write_file(&(opc_summary){.run = recorder->tally.run, .dir = dir}, "run.json",
                      write_run);
}

static opc_status open_baseline(opc_recorder *recorder)
{
    OPC_TRY(
        opc_baseline_read(recorder->options.baseline, recorder->tally.run, &recorder->baseline));
    if (recorder->options.overridden_baseline)
        opc_recorder_say(recorder, "Using the last --baseline, %s, and not %s.",
                         recorder->options.baseline, recorder->options.overridden_baseline);
    const char *name;
    json_t *partner;
    json_object_foreach (recorder->baseline.partners, name, partner)
        if (strcasecmp(name, json_string_value(partner)) != 0)
            opc_recorder_say(recorder, "The baseline's '%s' is taken to be '%s'.",
                             json_string_value(partner), name);
    return OPC_OK;
}

opc_status opc_recorder_open_json(json_t *run, const opc_recorder_options *options,
                                  opc_recorder **out)
{
    opc_recorder *recorder = run ? calloc(1, sizeof *recorder) : NULL;
    *out = NULL;
    if (!recorder) {
        json_decref(run);
        return opc_no_memory();
    }
    recorder->options = *options;
    recorder->tally.run = run;
    recorder->console = opc_console_start(run, options->tap, options->gtest);
    recorder->baseline.run = run;
    json_object_set_new(run, "baseline",
                        options->baseline ? opc_json_text(options->baseline) : json_null());
    opc_status status = OPC_OK;
    if (options->resume && !options->out)
        status = opc_fail("--resume needs --out, the folder of the run to go on with");
    if (options->overwrite && (options->resume || !options->out))
        status = opc_fail("--overwrite needs --out, and does not go with --resume");
    if (status == OPC_OK && options->baseline)
        status = open_baseline(recorder);
    if (status == OPC_OK && options->out)
        status = open_folder(recorder);
    if (status == OPC_OK)
        *out = recorder;
    else
        opc_recorder_abandon(recorder);
    return status;
}

opc_status opc_recorder_open(const opc_run_info *run, const opc_recorder_options *options,
                             opc_recorder **out)
{
    return opc_recorder_open_json(opc_run_to_json(run), options, out);
}

static opc_status write_rules(opc_recorder *recorder, const opc_summary *summary)
{
    opc_staged file;
    OPC_TRY(opc_staged_open(&file, summary->dir, "known-faults.txt"));
    opc_status status = opc_write_known_faults(file.out, summary, &recorder->baseline.rules);
    if (status == OPC_OK)
        return opc_staged_commit(&file);
    opc_staged_discard(&file);
    return status;
}

/* run.json comes last: a folder that calls itself complete has all its files. */
static opc_status write_folder(opc_recorder *recorder, const opc_summary *summary)
{
    json_t *run = recorder->tally.run, *totals = json_object();
    for (int i = 0; i < OPC_OUTCOMES; i++)
        json_object_set_new(totals, opc_outcome_names[i],
                            json_integer(recorder->tally.total.outcome[i]));
    json_object_set_new(run, "totals", totals);
    json_object_set_new(run, "verdict", json_string(opc_conclusion_names[summary->conclusion]));
    OPC_TRY(opc_journal_sync(&recorder->journal));
    OPC_TRY(opc_staged_commit(&recorder->failures));
    OPC_TRY(write_rules(recorder, summary));
    OPC_TRY(write_file(summary, "certificate.txt", opc_write_certificate));
    OPC_TRY(write_file(summary, "junit.xml", opc_write_junit));
    OPC_TRY(write_file(summary, "report.html", opc_write_html));
    return write_file(summary, "run.json", write_run);
}

static void print_summary(opc_recorder *recorder, const opc_summary *summary)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        opc_write_text(out, summary);
        fclose(out);
        opc_console_print(&recorder->console, text);
        free(text);
    }
    if (recorder->options.tap)
        opc_write_tap(stdout, summary);
    fflush(stdout);
}

static void complain(opc_recorder *recorder)
{
    opc_console_print(&recorder->console, "");
    opc_putf(stderr, OPC_FOR_TERMINAL, "opcert: %s", opc_error());
    fputc('\n', stderr);
}

int opc_recorder_close(opc_recorder *recorder, bool complete)
{
    opc_tally *tally = &recorder->tally;
    complete &= !recorder->lost && tally->total.checks >= opc_int_field(tally->run, "planned");
    json_object_set_new(tally->run, "complete", json_boolean(complete));
    if (!json_object_get(tally->run, "finished"))
        opc_run_stamp(tally->run, "finished");
    opc_baseline_report(&recorder->baseline, tally->run);
    int *order = opc_tally_order(tally), exit_status = OPC_EXIT_FAIL;
    opc_summary summary = {tally, tally->run, order, .dir = recorder->options.out};
    if ((order ? opc_findings_of(&tally->evidence, summary.dir, &summary.findings)
               : opc_no_memory()) != OPC_OK) {
        complain(recorder);
    } else {
        opc_conclude(&summary);
        if (summary.dir && write_folder(recorder, &summary) != OPC_OK) {
            complain(recorder);
            json_object_set_new(tally->run, "complete", json_false());
            summary.dir = NULL;
            opc_conclude(&summary);
        }
        print_summary(recorder, &summary);
        exit_status = opc_exit_status(summary.conclusion);
    }
    opc_findings_release(&summary.findings);
    free(order);
    opc_recorder_abandon(recorder);
    return exit_status;
}

void opc_recorder_abandon(opc_recorder *recorder)
{
    opc_console_print(&recorder->console, "");
    opc_staged_discard(&recorder->failures);
    opc_journal_close(&recorder->journal);
    opc_baseline_release(&recorder->baseline);
    opc_map_release(&recorder->earlier);
    opc_tally_release(&recorder->tally);
    free(recorder);
}
