// Exceptions through several frames and threads, thread-local objects, constructors in order of
// priority, and inline functions that both objects define.
#include "shared_inline.h"

#include <iostream>
#include <stdexcept>
#include <thread>

struct Announcer {
    explicit Announcer(const char *text) {
        order() += text;
    }
};

__attribute__((init_priority(2000))) static Announcer second("b");
static Announcer last("c");

thread_local std::string name = "main";

int main() {
    std::string caught;
    std::thread worker([&] {
        name = "worker";
        try {
            fail_after(3);
        } catch (const std::runtime_error &error) {
            caught = name + " caught " + error.what();
        }
    });
    worker.join();
    std::cout << order() << ' ' << caught << ' ' << name << ' ' << next_ticket() << std::endl;
}
