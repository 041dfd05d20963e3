/* peak_memory OUTPUT INPUT...
 *
 * Links the inputs, and prints the most bytes that the library held at one time. */
#include "asm/link.h"
#include "meter.h"

#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    if (count < 3)
        return 2;
    AsmInput *inputs = calloc((size_t)count, sizeof *inputs);
    if (!inputs)
        return 2;
    AsmLink link = {inputs, .output.path = words[1]};
    for (int i = 2; i < count; i++)
        inputs[link.input_count++] = (AsmInput){.name = words[i]};
    Meter meter = {0};
    AsmStatus status = asm_link(&(AsmHost){.user = &meter, .allocate = metered_allocate}, &link);
    free(inputs);
    printf("%zu\n", meter.peak);
    return status != ASM_OK;
}
