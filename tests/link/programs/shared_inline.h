#include <string>

inline std::string &order() {
    static std::string text;
    return text;
}

inline int next_ticket() {
    static int last;
    return ++last;
}

void fail_after(int depth);
