/* The instrumented program of test_record_accesses.py. Its first argument says how it ends. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SITE(name)                                                                                 \
    __attribute__((noinline)) static void *name(size_t size) {                                     \
        return calloc(1, size);                                                                    \
    }
SITE(freed)
SITE(live)
SITE(neighbour)
SITE(grown)
SITE(huge)
SITE(inherited)
SITE(for_memset)
SITE(for_strlen)
SITE(for_memcmp)
SITE(for_read)
SITE(for_write)
SITE(for_printf)

static void *touch(void *block, size_t word, int times) {
    for (int i = 0; i < times; i++)
        ((volatile long *)block)[word] = i;
    return block;
}

static void use_libc(void) {
    const int zero = open("/dev/zero", O_RDWR);
    char *text = for_strlen(800), *printed = for_printf(80), out[100];
    memset(for_memset(800), 1, 800);
    memset(text, 'x', 799);
    memset(printed, 'x', 80);
    if (strlen(text) != 799 || memcmp(for_memcmp(80), (char[80]){0}, 80) != 0 ||
        read(zero, for_read(800), 800) != 800 || write(zero, for_write(800), 80) != 80 ||
        snprintf(out, sizeof out, "%d %f %.*s", 1, 2.0, 80, printed) != 91)
        abort();
}

int main(int count, char **words) {
    free(touch(freed(16), 1, 30));
    for (int i = 0; i < 8; i++) {
        touch(touch(live(16), 0, 5), 1, 2);
        neighbour(8);
    }
    void *block = touch(grown(16), 0, 10);
    block = touch(realloc(block, 32), 3, 20);
    touch(realloc(block, 400000), 4, 30);
    touch(huge(1 << 28), 1 << 24, 9);
    use_libc();
    block = inherited(8);
    if (fork() == 0) {
        free(touch(freed(16), 1, 30));
        _exit(!touch(block, 0, 40));
    }
    wait(NULL);
    if (count > 1 && strcmp(words[1], "wait") == 0) {
        usleep(200000); /* for record to see that the child has ended */
        puts("ready");
        fflush(stdout);
        pause();
    }
    return count > 1 ? raise(SIGKILL) : 0;
}
