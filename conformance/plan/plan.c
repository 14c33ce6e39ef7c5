#include "conformance/plan/plan.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void opc_plan_begin(opc_plan *plan, const opc_case *c, const opc_limits *limits)
{
    memset(plan, 0, offsetof(opc_plan, launch));
    plan->c = c;
    plan->limits = limits;
    opc_plan_add_buffer(plan, (opc_buffer){"dst", c->dst.type, opc_geometry_of(&c->dst).elements,
                                           .access = OPC_WRITTEN});
}

void opc_plan_release(opc_plan *plan)
{
    for (int i = 0; i < plan->buffer_count; i++)
        free(plan->buffer[i].contents);
    for (int i = 0; i < plan->program_count; i++) {
        free(plan->program[i].source);
        free(plan->program[i].options);
    }
    free(plan->answer);
    plan->answer = NULL;
    plan->buffer_count = plan->program_count = plan->launch_count = 0;
}

int opc_plan_add_buffer(opc_plan *plan, opc_buffer buffer)
{
    assert(plan->buffer_count < OPC_MAX_BUFFERS);
    plan->buffer[plan->buffer_count] = buffer;
    return plan->buffer_count++;
}

static void fill_packed(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                        void *data)
{
    opc_pack_input(&plan->c->input[buffer->detail], inputs->data[buffer->detail], data);
}

static void fill_dense(const opc_plan *plan, const opc_buffer *buffer, const opc_inputs *inputs,
                       void *data)
{
    (void)plan;
    memcpy(data, inputs->data[buffer->detail], opc_buffer_bytes(buffer));
}

opc_buffer opc_input_buffer(const opc_case *c, int input, bool dense)
{
    const opc_tensor *tensor = &c->input[input];
    dense |= opc_is_dense(tensor);
    return (opc_buffer){tensor->name, tensor->type,
                        dense ? opc_elements(&tensor->shape) : opc_geometry_of(tensor).elements,
                        dense ? fill_dense : fill_packed, .detail = input};
}

const void *opc_buffer_as_given(const opc_buffer *buffer, const opc_inputs *inputs)
{
    return buffer->fill == fill_dense ? inputs->data[buffer->detail] : buffer->contents;
}

opc_launch *opc_plan_add_launch(opc_plan *plan, int program, const char *kernel)
{
    assert(plan->launch_count < OPC_MAX_LAUNCHES);
    opc_launch *launch = &plan->launch[plan->launch_count++];
    memset(launch, 0, offsetof(opc_launch, argument));
    launch->program = program;
    snprintf(launch->kernel, sizeof launch->kernel, "%s", kernel);
    return launch;
}

void opc_launch_add(opc_launch *launch, opc_argument argument)
{
    assert(launch->argument_count < OPC_MAX_ARGUMENTS);
    launch->argument[launch->argument_count++] = argument;
}

void opc_plan_skip(opc_plan *plan, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(plan->skip, sizeof plan->skip, format, args);
    va_end(args);
}

void opc_plan_require(opc_plan *plan, unsigned needs)
{
    plan->needs |= needs;
    const char *lacked = opc_lacking(plan->limits, needs);
    if (lacked)
        opc_plan_skip(plan, "the device lacks %s", lacked);
}

void opc_image_size(const opc_plan *plan, const opc_argument *image, size_t size[2])
{
    size_t pixels = (size_t)plan->buffer[image->buffer].elements / image->channels;
    size[0] = image->kind == OPC_ARG_IMAGE_2D ? image->width : pixels;
    size[1] = pixels / size[0];
}

static void check_image(opc_plan *plan, const opc_argument *image)
{
    const opc_limits *limits = plan->limits;
    size_t size[2];
    opc_image_size(plan, image, size);
    bool flat = image->kind == OPC_ARG_IMAGE_BUFFER;
    size_t width = flat ? limits->largest_image_buffer : limits->largest_image[0];
    size_t height = flat ? 1 : limits->largest_image[1];
    if (size[0] > width || size[1] > height)
        opc_plan_skip(plan, "it needs an image of %zux%zu, and the device's largest has %zux%zu",
                      size[0], size[1], width, height);
    opc_plan_require(plan, OPC_HAS_IMAGES);
}

static bool is_image(const opc_argument *a)
{
    return a->kind == OPC_ARG_IMAGE_BUFFER || a->kind == OPC_ARG_IMAGE_2D;
}

static void check_launch(opc_plan *plan, const opc_launch *launch)
{
    const opc_limits *limits = plan->limits;
    size_t group = 1;
    for (int i = 0; i < launch->dimensions; i++) {
        group *= launch->local[i];
        if (launch->local[i] > limits->largest_range[i])
            opc_plan_skip(plan,
                          "it needs %zu work-items along dimension %d of a work-group, and the "
                          "device allows %zu",
                          launch->local[i], i, limits->largest_range[i]);
    }
    if (group > limits->largest_group)
        opc_plan_skip(plan, "it needs work-groups of %zu, and the device's largest has %zu", group,
                      limits->largest_group);
    for (int i = 0; i < launch->argument_count; i++)
        if (is_image(&launch->argument[i]))
            check_image(plan, &launch->argument[i]);
}

static double guarded_bytes(const opc_plan *plan, int buffer)
{
    return (double)(opc_buffer_bytes(&plan->buffer[buffer]) + 2 * opc_guard_bytes(plan->limits));
}

double opc_plan_memory(const opc_plan *plan)
{
    bool copied[OPC_MAX_BUFFERS] = {0};
    for (const opc_launch *l = plan->launch; l < plan->launch + plan->launch_count; l++)
        for (int i = 0; i < l->argument_count; i++)
            if (is_image(&l->argument[i]))
                copied[l->argument[i].buffer] = true;
    double total = 0;
    for (int i = 0; i < plan->buffer_count; i++)
        total += guarded_bytes(plan, i) * (1 + copied[i]);
    return total;
}

void opc_plan_check_limits(opc_plan *plan)
{
    const opc_limits *limits = plan->limits;
    for (int i = 0; i < plan->launch_count; i++)
        check_launch(plan, &plan->launch[i]);
    for (int i = 0; i < plan->buffer_count; i++)
        if (guarded_bytes(plan, i) > (double)limits->largest_buffer)
            opc_plan_skip(plan, "%s needs %.0f bytes, and the device's largest buffer has %.0f",
                          plan->buffer[i].name, guarded_bytes(plan, i),
                          (double)limits->largest_buffer);
    if (opc_plan_memory(plan) > opc_usable_memory((double)limits->memory))
        opc_plan_skip(plan,
                      "its buffers need %.0f bytes, and the device has %.0f, of which an eighth is "
                      "left to the driver",
                      opc_plan_memory(plan), (double)limits->memory);
}
