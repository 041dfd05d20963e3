#include "shared_inline.h"

#include <stdexcept>

struct First {
    First() {
        order() += "a";
    }
};

__attribute__((init_priority(300))) static First first;

void fail_after(int depth) {
    std::string unwound(100, 'x');
    if (depth == 0)
        throw std::runtime_error(std::to_string(next_ticket()));
    fail_after(depth - 1);
}
