/* A C program, as an interpreter is, which loads stress.cpp as a library, twice over. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *load(void) {
    void *library = dlopen("./stress.so", RTLD_NOW | (getenv("DEEPBIND") ? RTLD_DEEPBIND : 0));
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return library;
}

int main(int argc, char **argv) {
    int (*stress)(const char *);
    dlclose(load());
    *(void **)&stress = dlsym(load(), "stress");
    return argc == 2 && stress ? stress(argv[1]) : 2;
}
