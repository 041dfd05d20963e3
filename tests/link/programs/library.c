__thread int library_counter = 1000;
static __thread int calls, more_calls;
int library_data = 8;

int library_bump(void) {
    library_data++;
    return library_counter + ++calls + more_calls++;
}

int (*library_function_address(void))(void) {
    return library_bump;
}
