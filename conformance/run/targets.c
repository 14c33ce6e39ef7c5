#include "conformance/run/targets.h"

#include <assert.h>

#include "conformance/report/check.h"

static bool is_excluded(const opc_patterns *excluded, const opc_case *c, const opc_target *target)
{
    if (!excluded || !excluded->count)
        return false;
    char name[1024];
    snprintf(name, sizeof name, "%s/%s/%s@%s", c->id, opc_target_variant(target),
             opc_build_names[target->build], target->device->name);
    if (opc_patterns_match(excluded, name))
        return true;
    /* Lists name a kernel's line too. */
    snprintf(name, sizeof name, "%s/%s/%s@%s", c->id,
             opc_label_of(opc_target_variant(target), target->kernel).text,
             opc_build_names[target->build], target->device->name);
    return target->kernel && opc_patterns_match(excluded, name);
}

static bool is_listed(const char *names, const char *name)
{
    char *rest = strdupa(names);
    for (const char *item; (item = strsep(&rest, ","));)
        if (!strcasecmp(item, name))
            return true;
    return false;
}

static void add(opc_targets *targets, const opc_fleet_options *options, const opc_case *c,
                opc_target target)
{
    if (is_excluded(options->excluded, c, &target) ||
        (options->wants && !options->wants(options->context, c, &target)))
        return;
    assert(targets->count < OPC_COUNT(targets->item));
    targets->item[targets->count++] = target;
}

static bool is_built(const opc_fleet_options *options, const opc_variant *variant,
                     const opc_sample *sample, opc_build build)
{
    if (options->build >= 0)
        return options->build == (int)build;
    return build == OPC_GENERIC || (sample->variant == variant &&
                                    (build == OPC_SPECIALISED || sample->builds >> build & 1));
}

/* A line that the user gives stays as it is, so a device that cannot run it records a skip. */
static void add_shared(opc_targets *targets, const opc_fleet_options *options, const opc_case *c,
                       opc_target target)
{
    if ((options->variant && !is_listed(options->variant, target.variant->name)) ||
        !opc_device_runs(target.device, target.variant, c))
        return;
    if (!options->kernel && target.variant->fit_line) {
        opc_text text = opc_text_over(targets->fitted, sizeof targets->fitted);
        target.variant->fit_line(target.kernel, c, target.device->capabilities, &text);
        target.kernel = targets->fitted;
    }
    target.build = options->build >= 0 ? (opc_build)options->build : OPC_GENERIC;
    add(targets, options, c, target);
}

void opc_add_targets(opc_targets *targets, const opc_fleet_options *options,
                     const opc_device *device, const opc_case *c, const opc_sample *sample)
{
    const char *kernel = options->kernel     ? options->kernel
                         : sample->kernel[0] ? sample->kernel
                                             : NULL;
    if (device->kind != OPC_OPENCL) {
        if (!sample->kernel[0])
            add(targets, options, c, (opc_target){.device = device});
        return;
    }
    if (sample->kernel[0] && strcasecmp(kernel, sample->kernel) != 0)
        return;
    const opc_variant *named = kernel ? opc_kernel_variant(c->op, kernel) : NULL;
    if (named && named->provide)
        add_shared(targets, options, c, (opc_target){device, named, .kernel = kernel});
    for (const opc_variant *const *variant = opc_variants_of(c->op); *variant; variant++) {
        if ((options->variant && !is_listed(options->variant, (*variant)->name)) ||
            (kernel && opc_kernel_variant(c->op, kernel) != *variant) ||
            !opc_device_runs(device, *variant, c))
            continue;
        for (opc_build build = OPC_GENERIC; build < OPC_BUILDS; build++)
            if (is_built(options, *variant, sample, build))
                add(targets, options, c, (opc_target){device, *variant, build, kernel});
    }
}

opc_status opc_count_checks(const opc_fleet_options *options, const opc_fleet *fleet,
                            const opc_selection *selection, int64_t *checks)
{
    *checks = 0;
    for (int64_t offset = 0; offset < selection->bytes;) {
        opc_case c;
        opc_sample sample;
        OPC_TRY(opc_selection_read(selection, &offset, &c, &sample));
        for (int i = 0; i < fleet->count; i++) {
            opc_targets targets;
            targets.count = 0;
            opc_add_targets(&targets, options, &fleet->device[i], &c, &sample);
            *checks += targets.count;
        }
    }
    return OPC_OK;
}
