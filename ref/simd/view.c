#include "ref/simd/view.h"

#include <stdlib.h>

#include "ref/simd/element.h"

#define LONG_RUN 48 /* from here on, a run is quicker read as such than through a table */

static int64_t offset_of(const opc_view_axis *axis, int64_t i)
{
    return axis->step * (axis->map ? axis->map[i] : i < axis->period ? i : i % axis->period);
}

static bool is_linear(const opc_view_axis *axis)
{
    return !axis->map && axis->period == axis->size;
}

static void merge_axes(opc_view *view, const opc_view_axis *axes, int rank)
{
    view->rank = 0;
    for (int i = 0; i < rank; i++) {
        opc_view_axis axis = axes[i];
        if (axis.size == 1 && !axis.map)
            continue;
        if (!axis.map && axis.period == 1)
            axis.step = 0;
        if (!axis.step || axis.period > axis.size)
            axis.period = axis.size;
        opc_view_axis *last = &view->axis[opc_max(view->rank - 1, 0)];
        if (view->rank && !last->map && is_linear(&axis) && last->step == axis.step * axis.size)
            *last =
                (opc_view_axis){last->size * axis.size, last->period * axis.size, axis.step, NULL};
        else
            view->axis[view->rank++] = axis;
    }
    if (!view->rank)
        view->axis[view->rank++] = (opc_view_axis){1, 1, 0, NULL};
}

/* Repeats the table's first row for that many positions of an axis. */
static void extend_table(opc_view *view, const opc_view_axis *axis, int rows)
{
    for (int i = rows - 1; i >= 0; i--) {
        int32_t offset = (int32_t)offset_of(axis, i);
        for (int j = 0; j < view->row; j++)
            view->table[i * view->row + j] = view->table[j] + offset;
    }
    store_words(view->table + rows * view->row, words(0));
}

void opc_view_init(opc_view *view, const opc_view_axis *axes, int rank, int64_t elements)
{
    merge_axes(view, axes, rank);
    view->elements = elements;
    view->row = 1;
    view->rows = 0;
    view->wraps = false;
    const opc_view_axis *last = &view->axis[view->rank - 1];
    if (last->step <= 1 &&
        (last->map ? last->size >= LONG_RUN
                   : last->period >= LONG_RUN || (view->rank == 1 && is_linear(last))))
        return;

    /* The offsets of each folded axis stay below this, so that their sum fits 32 bits. */
    const int64_t reach = INT32_MAX / OPC_MAX_RANK;
    view->table[0] = 0;
    while (view->rank > 1 && view->row * last->size <= OPC_VIEW_TABLE / 4 &&
           (last->map ? elements : last->step * last->period) <= reach) {
        extend_table(view, last, (int)last->size);
        view->row *= (int)last->size;
        view->rank--;
        last--;
    }
    int64_t rows = opc_min(OPC_VIEW_TABLE / view->row, last->size);
    rows = last->map ? 1 : opc_min(rows, 1 + reach / opc_max(last->step, 1));
    view->rows = (int)rows;
    view->wraps = !last->map && 2 * last->period <= rows;
    extend_table(view, &(opc_view_axis){rows, last->period, last->step, NULL}, view->rows);
}

INLINE void read_as(opc_type type, const void *data, int64_t index, int count, int32_t *out)
{
    int i = 0;
    for (; i + WORDS <= count; i += WORDS) {
        prefetch(data, (index + i) * size_of(type) + AHEAD);
        store_words(out + i, load_elements(type, data, index + i));
    }
    if (i < count)
        store_words(out + i, load_some(type, data, index + i, count - i));
}

void opc_read_elements(opc_type type, const void *data, int64_t index, int count, int32_t *out)
{
    FOR_TYPE(type, read_as, data, index, count, out);
}

INLINE void fill(vi x, int count, int32_t *out)
{
    for (int i = 0; i < count; i += WORDS)
        store_words(out + i, x);
}

INLINE void repeat(opc_type type, const void *data, int64_t index, int count, int32_t *out)
{
    fill(decode(type, words((int32_t)opc_load_bits(type, data, index))), count, out);
}

INLINE void gather(opc_type type, const opc_view *view, const void *data, int64_t base,
                   const int32_t *table, int count, int32_t *out)
{
    for (int i = 0; i < count; i += WORDS) {
        int32_t first = table[i] < WORDS ? 0 : table[i];
        /* Lanes past the count repeat the first, since their own offsets may leave the input. */
        vi offsets = choose_words(lane_numbers() < count - i, load_words(table + i), words(first));
        if (are_near(offsets - first) && base + first + 2 * WORDS <= view->elements) {
            store_words(out + i, load_near(type, data, base + first, offsets - first));
        } else {
            int32_t far[WORDS];
            store_words(far, offsets);
            store_words(out + i, load_far(type, data, base, far));
        }
    }
}

/* Along an axis whose step is 0 or 1, through as many periods as it takes. */
INLINE void read_run(opc_type type, const opc_view_axis *axis, const void *data, int64_t base,
                     int64_t at, int count, int32_t *out)
{
    if (!axis->step) {
        repeat(type, data, base, count, out);
        return;
    }
    int64_t period = axis->period;
    for (int64_t phase = at < period ? at : at % period; count; phase = 0) {
        int part = (int)opc_min(count, period - phase);
        read_as(type, data, base + phase, part, out);
        out += part;
        count -= part;
    }
}

/* Reads from position `at` of the last axis and `within` its row. Returns how many it read. */
INLINE int read_piece(opc_type type, const opc_view *view, const void *data, int64_t base,
                      int64_t at, int within, int count, int32_t *out)
{
    const opc_view_axis *axis = &view->axis[view->rank - 1];
    int64_t rows = axis->size - at;
    const int32_t *table = view->table + within;
    if (!view->rows && !axis->map) {
        count = (int)opc_min(count, rows);
        read_run(type, axis, data, base, at, count, out);
        return count;
    }
    if (axis->map && view->rows) {
        base += axis->step * axis->map[at];
        rows = 1;
    } else if (axis->map) {
        table = axis->map + at;
    } else {
        int64_t phase = at < axis->period ? at : at % axis->period;
        if (view->wraps) {
            table += phase * view->row;
            rows = opc_min(rows, view->rows - phase);
        } else {
            base += phase * axis->step;
            rows = opc_min(opc_min(rows, axis->period - phase), view->rows);
        }
    }
    count = (int)opc_min(count, rows * view->row - within);
    gather(type, view, data, base, table, count, out);
    return count;
}

/* Most quotients here are 0 or 1, and a division is slow. */
INLINE int64_t take_remainder(int64_t *x, int64_t divisor)
{
    int64_t quotient = *x < divisor ? 0 : *x == divisor ? 1 : divisor == 1 ? *x : *x / divisor;
    int64_t remainder = *x - quotient * divisor;
    *x = quotient;
    return remainder;
}

INLINE void view_read_as(opc_type type, const opc_view *view, const void *data, int64_t index,
                         int count, int32_t *out)
{
    int last = view->rank - 1;
    int64_t at[OPC_MAX_RANK] = {0}, within = 0, base = 0;
    for (int64_t advance = index, moved = 1; count; moved = 0) {
        advance += within;
        within = take_remainder(&advance, view->row);
        advance += at[last];
        at[last] = take_remainder(&advance, view->axis[last].size);
        if (advance || moved) {
            base = 0;
            for (int i = last - 1; i >= 0; i--) {
                advance += at[i];
                at[i] = take_remainder(&advance, view->axis[i].size);
                base += offset_of(&view->axis[i], at[i]);
            }
        }
        advance = read_piece(type, view, data, base, at[last], (int)within, count, out);
        out += advance;
        count -= (int)advance;
    }
}

void opc_view_read(const opc_view *view, opc_type type, const void *data, int64_t index, int count,
                   int32_t *out)
{
    FOR_TYPE(type, view_read_as, view, data, index, count, out);
}

void opc_box_add(opc_box *box, int64_t size, int64_t start, int64_t step, int64_t extent,
                 int64_t pitch)
{
    /* Stepping down from `start` is stepping up from its mirror image. */
    int64_t from = step < 0 ? extent - 1 - start : start, stride = llabs(step);
    opc_box_axis axis = {size, 0, from >= 0 && from < extent ? size : 0, 0};
    if (stride) {
        axis.first = opc_max(-opc_floor_div(from, stride), 0);
        axis.end = opc_min(opc_floor_div(extent - 1 - from, stride) + 1, size);
    }
    box->empty |= axis.first >= axis.end;
    if (box->empty)
        return;
    box->origin += (start + axis.first * step) * pitch;
    axis.step = axis.end - axis.first > 1 ? step * pitch : 0;
    opc_box_axis *last = &box->axis[opc_max(box->rank - 1, 0)];
    bool merges = last->step == axis.step * size || last->end - last->first == 1;
    if (box->rank && axis.end - axis.first == size && merges && size > 1)
        *last = (opc_box_axis){last->size * size, last->first * size, last->end * size, axis.step};
    else if (size > 1)
        box->axis[box->rank++] = axis;
}

INLINE void read_strided(opc_type type, const void *data, int64_t elements, int64_t from,
                         int64_t step, int count, int32_t *out)
{
    if (step == 1) {
        read_as(type, data, from, count, out);
        return;
    }
    bool near = llabs(step) <= 2;
    int lowest = near && step < 0 ? (int)step * (WORDS - 1) : 0;
    for (int i = 0; i < count; i += WORDS, from += WORDS * step) {
        if (near && from + lowest >= 0 && from + lowest + 2 * WORDS <= elements) {
            store_words(out + i,
                        load_near(type, data, from + lowest, lane_numbers() * (int)step - lowest));
            continue;
        }
        vi bits = {0};
#pragma GCC unroll 16
        for (int lane = 0; lane < WORDS; lane++)
            bits[lane] =
                (int32_t)opc_load_bits(type, data, from + opc_min(lane, count - 1 - i) * step);
        store_words(out + i, decode(type, bits));
    }
}

INLINE void box_read_as(opc_type type, const opc_box *box, const void *data, vi outside,
                        int64_t index, int count, int32_t *out)
{
    int last = (int)opc_max(box->rank - 1, 0);
    opc_box_axis row = box->rank ? box->axis[last] : (opc_box_axis){1, 0, 1, 0};
    int64_t at[OPC_MAX_RANK] = {0}, x = take_remainder(&index, row.size);
    for (; count; index = 1, x = 0) {
        int64_t base = box->origin;
        bool inside = true;
        for (int i = last - 1; i >= 0; i--) {
            const opc_box_axis *axis = &box->axis[i];
            index += at[i];
            at[i] = take_remainder(&index, axis->size);
            inside &= at[i] >= axis->first && at[i] < axis->end;
            base += inside ? (at[i] - axis->first) * axis->step : 0;
        }
        int length = (int)opc_min(count, row.size - x);
        int first = inside ? (int)opc_min(opc_max(row.first - x, 0), length) : length;
        int end = (int)opc_min(opc_max(row.end - x, first), length);
        fill(outside, first, out);
        if (first < end)
            read_strided(type, data, box->elements, base + (x + first - row.first) * row.step,
                         row.step, end - first, out + first);
        fill(outside, length - end, out + end);
        out += length;
        count -= length;
    }
}

void opc_box_read(const opc_box *box, opc_type type, const void *data, int32_t outside,
                  int64_t index, int count, int32_t *out)
{
    if (box->empty)
        fill(words(outside), count, out);
    else
        FOR_TYPE(type, box_read_as, box, data, words(outside), index, count, out);
}
