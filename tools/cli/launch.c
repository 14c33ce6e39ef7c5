/*
 * `opcert launch EXCHANGE [DEVICES]`, which Python starts to run the kernels of opcert.Launch.
 * Standard input is a channel. Each message is a worker's request with "case", "launch" and "given"
 * (conformance/plan/user_launch.h). The answer is a check: the first failure on any OpenCL device,
 * or else a pass, or else a skip. EXCHANGE is the descriptor of the exchange file.
 */
#include <unistd.h>

#include "conformance/run/runner.h"
#include "conformance/worker/worker.h"
#include "tools/cli/command.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
    opc_fleet_options *options = state->input;
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = options;
    else if (key == ARGP_KEY_ARG)
        options->setup.exchange = opc_option_count(state, "EXCHANGE", text, INT32_MAX);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

static opc_status check_everywhere(const opc_fleet *fleet, opc_runner *runners, json_t *request,
                                   const opc_check **outcome)
{
    static const opc_variant users = {.name = "launch"};
    const char *line = opc_member(request, "case");
    opc_case c;
    OPC_TRY(opc_case_read(line ? line : "", &c));
    *outcome = &runners[0].check;
    for (int i = 0; i < opc_fleet_drivers(fleet); i++) {
        opc_target target = {.device = &fleet->device[i], .variant = &users};
        OPC_TRY(opc_runner_check(&runners[i], &c, &target, json_incref(request)));
        if (runners[i].check.status != OPC_SKIP)
            *outcome = &runners[i].check;
        if (opc_is_failure(runners[i].check.status))
            break;
    }
    return OPC_OK;
}

static int serve(const opc_fleet *fleet, const opc_setup *setup)
{
    static opc_runner runners[OPC_MAX_DEVICES];
    static opc_history history;
    for (int i = 0; i < fleet->count; i++)
        runners[i] = (opc_runner){.setup = setup, .history = &history};
    opc_channel channel = {.fd = STDIN_FILENO};
    opc_status status = OPC_OK;
    for (json_t *request; status == OPC_OK && (request = opc_channel_receive(&channel));) {
        const opc_check *outcome;
        status = check_everywhere(fleet, runners, request, &outcome);
        if (status == OPC_OK)
            opc_channel_send(&channel, opc_check_to_json(outcome));
        json_decref(request);
    }
    for (int i = 0; i < fleet->count; i++)
        opc_runner_stop(&runners[i]);
    opc_channel_close(&channel);
    opc_history_release(&history);
    return status == OPC_OK ? OPC_EXIT_PASS : opc_refuse();
}

int opc_launch_command(int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &opc_fleet_argp}, {0}};
    static const struct argp parser = {.parser = parse, .children = children};
    static opc_fleet_options options;
    argp_parse(&parser, argc, argv, 0, NULL, &options);
    options.setup.launch_seconds = 0; /* a user's kernel may ask for its global size */
    opc_fleet fleet;
    int status = opc_find_fleet(&options, &fleet);
    if (status == OPC_EXIT_PASS)
        status = opc_fleet_drivers(&fleet) ? serve(&fleet, &options.setup)
                                           : opc_report_absent_drivers(&fleet);
    opc_fleet_release(&fleet);
    return status;
}
