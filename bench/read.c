/* Reads each file once, on one core, and does nothing with the bytes. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(int count, char **paths) {
    static char block[128 << 10];
    for (int i = 1; i < count; i++) {
        int file = open(paths[i], O_RDONLY | O_CLOEXEC);
        ssize_t size = file < 0 ? -1 : 1;
        while (size > 0)
            size = read(file, block, sizeof block);
        if (size < 0) {
            perror(paths[i]);
            return 1;
        }
        close(file);
    }
    return 0;
}
