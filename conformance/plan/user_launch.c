#include "conformance/plan/user_launch.h"

#include <stdlib.h>
#include <unistd.h>

static opc_status add_tensor(opc_plan *plan, const char *name, opc_argument *argument)
{
    int input = opc_case_find_input(plan->c, name);
    if (input < 0 && strcasecmp(name, plan->c->dst.name) != 0)
        return opc_fail("the case has no tensor '%s'", name);
    *argument =
        (opc_argument){OPC_ARG_SUB_BUFFER, .buffer = input < 0 ? OPC_BUFFER_DST : 1 + input};
    return OPC_OK;
}

static opc_status add_array(opc_plan *plan, int exchange, json_int_t start, json_int_t bytes,
                            opc_argument *argument)
{
    if (bytes < 1 || plan->buffer_count == OPC_MAX_BUFFERS)
        return opc_fail("an array is empty, or the buffers are past the limit of %d",
                        OPC_MAX_BUFFERS);
    /* Guards of f16 poison read as NaN in every float type. */
    opc_buffer array = {"an array", bytes % 2 ? OPC_U8 : OPC_F16, bytes % 2 ? bytes : bytes / 2,
                        .contents = malloc((size_t)bytes)};
    *argument = (opc_argument){OPC_ARG_SUB_BUFFER, .buffer = opc_plan_add_buffer(plan, array)};
    if (!array.contents)
        return opc_no_memory();
    return pread(exchange, array.contents, (size_t)bytes, start) == bytes
               ? OPC_OK
               : opc_fail("cannot read an array from the exchange file");
}

static opc_status read_argument(opc_plan *plan, int exchange, json_t *given, opc_argument *argument)
{
    const char *name;
    json_int_t start, bytes;
    const json_t *value = json_object_get(given, "value");
    if (!json_unpack(given, "{ss}", "tensor", &name))
        return add_tensor(plan, name, argument);
    if (!json_unpack(given, "{s[II]}", "array", &start, &bytes))
        return add_array(plan, exchange, start, bytes, argument);
    if (!json_unpack(given, "{sI}", "local", &bytes)) {
        *argument = (opc_argument){OPC_ARG_LOCAL, .bytes = (size_t)bytes};
        return OPC_OK;
    }
    *argument = (opc_argument){OPC_ARG_VALUE, .bytes = json_array_size(value)};
    if (!argument->bytes || argument->bytes > sizeof argument->value)
        return opc_fail("a value must have 1 to %zu bytes", sizeof argument->value);
    for (size_t i = 0; i < argument->bytes; i++)
        argument->value[i] = (uint8_t)json_integer_value(json_array_get(value, i));
    return OPC_OK;
}

static opc_status read_ranges(const json_t *global, const json_t *local, opc_launch *launch)
{
    size_t count = json_array_size(global);
    if (count < 1 || count > 3 || (json_array_size(local) && json_array_size(local) != count))
        return opc_fail("global_size needs 1 to 3 numbers, and local_size as many or none");
    launch->dimensions = (int)count;
    for (size_t i = 0; i < count; i++) {
        launch->global[i] = (size_t)json_integer_value(json_array_get(global, i));
        launch->local[i] = (size_t)json_integer_value(json_array_get(local, i));
    }
    return OPC_OK;
}

opc_status opc_user_launch_plan(json_t *given, int exchange, const opc_case *c,
                                const opc_limits *limits, opc_plan *plan, opc_model *model)
{
    opc_plan_begin(plan, c, limits);
    for (int i = 0; i < c->inputs; i++)
        opc_plan_add_buffer(plan, opc_input_buffer(c, i, false));
    const char *source, *kernel, *options;
    json_t *global, *local, *arguments, *each;
    int profile;
    json_error_t error;
    if (json_unpack_ex(given, &error, 0, "{ss ss ss so so si so}", "source", &source, "kernel",
                       &kernel, "options", &options, "global", &global, "local", &local, "profile",
                       &profile, "arguments", &arguments))
        return opc_fail("not a launch: %s", error.text);
    *model = opc_profile_model((opc_profile)profile);
    opc_program *program = &plan->program[plan->program_count++];
    *program = (opc_program){.source = strdup(source),
                             .options = strdup(options),
                             .length = strlen(source),
                             .reused = true};
    if (!program->source || !program->options)
        return opc_no_memory();

    opc_launch *launch = opc_plan_add_launch(plan, 0, kernel);
    if (strlen(kernel) >= sizeof launch->kernel || json_array_size(arguments) > OPC_MAX_ARGUMENTS)
        return opc_fail("a kernel may have a name of %zu bytes, and %d arguments",
                        sizeof launch->kernel - 1, OPC_MAX_ARGUMENTS);
    OPC_TRY(read_ranges(global, local, launch));
    size_t i;
    json_array_foreach (arguments, i, each) {
        opc_argument argument;
        if (read_argument(plan, exchange, each, &argument) != OPC_OK)
            return opc_fail("argument %zu: %s", i, opc_error());
        opc_launch_add(launch, argument);
    }
    opc_plan_check_limits(plan);
    return OPC_OK;
}
