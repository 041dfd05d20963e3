/* Gathers each register from the areas that the processor saves it in. */
#include "base/host/x86_debugger/debugger.h"

/* Offsets in the legacy area. */
enum {
    FXSAVE_TAGS = 4, /* a bit for each x87 register that is in use */
    FXSAVE_X87 = 32,
    FXSAVE_XMM = 160,
    FXSAVE_SLOT = 16,
};

static void unpack_vector(const XsaveParts *parts, size_t number, FloatState *floats) {
    uint8_t *vector = floats->vectors[number];
    memcpy(vector, parts->legacy + FXSAVE_XMM + number * FXSAVE_SLOT, FXSAVE_SLOT);
    if (parts->ymm_halves)
        memcpy(vector + FXSAVE_SLOT, parts->ymm_halves + number * FXSAVE_SLOT, FXSAVE_SLOT);
    if (parts->zmm_halves)
        memcpy(vector + ZMM_HALF, parts->zmm_halves + number * ZMM_HALF, ZMM_HALF);
}

void unpack_floats(const XsaveParts *parts, FloatState *floats) {
    *floats = (FloatState){0};
    for (size_t i = 0; i < CPU_X87_COUNT; i++) {
        memcpy(floats->x87[i], parts->legacy + FXSAVE_X87 + i * FXSAVE_SLOT, CPU_X87_SIZE);
        if (parts->legacy[FXSAVE_TAGS] & (1U << i))
            floats->x87_depth++;
    }
    for (size_t i = 0; i < OLD_VECTOR_COUNT; i++)
        unpack_vector(parts, i, floats);
    if (parts->masks)
        memcpy(floats->masks, parts->masks, sizeof floats->masks);
    if (parts->high_vectors)
        memcpy(floats->vectors + OLD_VECTOR_COUNT, parts->high_vectors, sizeof floats->vectors / 2);
}
