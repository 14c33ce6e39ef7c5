#include "conformance/run/history.h"

opc_device_history *opc_history_of(opc_history *history, const opc_device *device)
{
    for (int i = 0; i < history->count; i++)
        if (history->of[i].device == device)
            return &history->of[i];
    history->of[history->count] =
        (opc_device_history){device, .programs = json_object(), .hung = json_object()};
    return &history->of[history->count++];
}

void opc_history_release(opc_history *history)
{
    for (int i = 0; i < history->count; i++) {
        json_decref(history->of[i].programs);
        json_decref(history->of[i].hung);
        json_decref(history->of[i].last_start);
    }
    history->count = 0;
}
