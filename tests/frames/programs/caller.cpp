// Takes a backtrace through middle.asm, and throws through it.
#include <cstdio>
#include <dlfcn.h>
#include <execinfo.h>

extern "C" void middle(void (*callback)());

extern "C" void trace() {
    void *addresses[16];
    for (int i = 0, count = backtrace(addresses, 16); i < count; i++) {
        Dl_info place;
        if (dladdr(addresses[i], &place) && place.dli_sname)
            std::printf("%s ", place.dli_sname);
    }
}

extern "C" void fail() {
    throw 42;
}

int main(int count, char **) {
    middle(trace);
    int kept = count * 1000;
    try {
        middle(fail);
    } catch (int thrown) {
        std::printf("caught %d\n", thrown + kept);
    }
}
