int dprintf(int, const char*, ...) HEURIKA_LIBC(dprintf);
double strtod(const char*, char**) HEURIKA_LIBC(strtod);
long pread(int, void*, unsigned long, long) HEURIKA_LIBC(pread);
long read(int, void*, unsigned long) HEURIKA_LIBC(read);
long tee(int, int, unsigned long, unsigned) HEURIKA_LIBC(tee);
int pipe(int*) HEURIKA_LIBC(pipe);
int close(int) HEURIKA_LIBC(close);
int usleep(unsigned) HEURIKA_LIBC(usleep);

// Copies what waits in the pipe on standard input, and leaves it there.
static long peek_pipe(char* head, unsigned long most) {
    long size = -1;
#ifdef __linux__
    int copy[2];
    if (pipe(copy) != 0) return size;
    if (tee(0, copy[1], most, 0) > 0) size = read(copy[0], head, most);
    close(copy[0]);
    close(copy[1]);
#endif
    return size;
}

// Words that are not numbers do not count. Unless the text is whole, its last word may be cut short.
static bool find_number(char* text, bool whole, int position, double& number) {
    while (*(text += __builtin_strspn(text, " \t\r\n"))) {
        char *end = text + __builtin_strcspn(text, " \t\r\n"), *parsed;
        const double value = strtod(text, &parsed);
        const bool is_number = parsed == end && text + __builtin_strspn(text, "0123456789+-.eE") == end;
        if (is_number && (*end || whole) && position-- == 0) return number = value, true;
        text = end;
    }
    return false;
}

// One of the input's first numbers, all of which stay for the solver to read. A tester may write in pieces.
static double peek_number(int position) {
    double number = __DBL_MAX__;
    for (int patience = 200; patience >= 0; patience--, usleep(1000)) {
        char head[4097] = {};
        const bool is_file = pread(0, head, 4096, 0) >= 0;
        if (!is_file && peek_pipe(head, 4096) < 0) break;
        if (find_number(head, is_file || patience == 0, position, number) || is_file) break;
    }
    return number;
}
