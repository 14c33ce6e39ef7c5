#include "conformance/worker/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define MAX_MESSAGE (16 << 20)

bool opc_channel_send(const opc_channel *channel, json_t *message)
{
    char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (!text)
        return false;
    size_t length = strlen(text) + 1, done = 0;
    text[length - 1] = '\n';
    while (done < length) {
        ssize_t sent = send(channel->fd, text + done, length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            break;
        done += (size_t)opc_max(sent, 0);
    }
    free(text);
    return done == length;
}

bool opc_channel_fill(opc_channel *channel)
{
    if (channel->length == channel->size) {
        size_t size = channel->size ? 2 * channel->size : 16384;
        char *data = size <= MAX_MESSAGE ? realloc(channel->data, size) : NULL;
        if (!data)
            return false;
        channel->data = data;
        channel->size = size;
    }
    ssize_t got =
        read(channel->fd, channel->data + channel->length, channel->size - channel->length);
    if (got > 0)
        channel->length += (size_t)got;
    return got > 0 || (got < 0 && errno == EINTR);
}

json_t *opc_channel_take(opc_channel *channel)
{
    const char *end = channel->length ? memchr(channel->data, '\n', channel->length) : NULL;
    if (!end)
        return NULL;
    size_t length = (size_t)(end - channel->data) + 1;
    json_t *message = json_loadb(channel->data, length, 0, NULL);
    channel->length -= length;
    memmove(channel->data, end + 1, channel->length);
    return message ? message : json_object();
}

json_t *opc_channel_receive(opc_channel *channel)
{
    json_t *message;
    while (!(message = opc_channel_take(channel)) && opc_channel_fill(channel))
        continue;
    return message;
}

void opc_channel_close(opc_channel *channel)
{
    close(channel->fd);
    free(channel->data);
    *channel = (opc_channel){.fd = -1};
}
