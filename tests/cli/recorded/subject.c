/* The program that test_record.py records. Its first argument names what it does. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (puts("failed: " #condition), exit(70)))

/* A function of this name allocates, so that the test finds the block by it. */
#define SITE(name)                                                                                 \
    __attribute__((noipa)) static void *name(size_t size) {                                        \
        void *volatile block = malloc(size);                                                       \
        return block;                                                                              \
    }
SITE(kept)
SITE(table)
SITE(temporary)
SITE(grown)
SITE(shrunk)
SITE(in_child)
SITE(in_handler)
SITE(in_coroutine)
SITE(in_thread)
SITE(deep_down)

static char **arguments;

static void say_ready(void) {
    printf("%d\n", getpid());
    fflush(stdout);
}

static void wait_for(pid_t child) {
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void figures(void) {
    kept(1000);
    void *large = table(64 << 20);
    free(temporary(500));
    free(large);
    for (int i = 0; i < 99; i++)
        free(temporary(1 << 20));
    void *block = grown(10);
    for (size_t size = 20; size <= 2000; size += 10)
        block = realloc(block, size);
    CHECK(!realloc(block, (size_t)1 << 60) && errno == ENOMEM);
    CHECK(realloc(shrunk(300), 100));
}

static void functions(void) {
    void *volatile block;
    errno = EDOM;
    block = malloc(1);
    block = calloc(2, 1);
    block = realloc(NULL, 3);
    block = reallocarray(NULL, 2, 2);
    block = aligned_alloc(8, 8);
    CHECK(posix_memalign((void **)&block, 256, 6) == 0 && (size_t)block % 256 == 0);
    block = memalign(64, 7);
    block = valloc(9);
    free(temporary(0));
    CHECK(errno == EDOM && !dlerror());
    CHECK(!calloc((size_t)1 << 40, (size_t)1 << 40) && errno == ENOMEM);
}

/* Fills whole pages with blocks of many sizes, and frees them in another order. */
static void many_blocks(void) {
    enum {
        COUNT = 200000
    };
    static void *blocks[COUNT];
    for (unsigned round = 0; round < 3; round++) {
        for (unsigned i = 0; i < COUNT; i++)
            blocks[i] = table(8 + 8 * ((i / 1000 + round) % 10));
        for (unsigned i = 0; i < COUNT; i++)
            free(blocks[i * 7919 % COUNT]);
    }
}

static void ending(void) {
    const char *how = arguments[2];
    kept(5000);
    usleep(150000);
    if (strcmp(how, "_exit") == 0)
        _exit(7);
    if (strcmp(how, "exec") == 0)
        execl("/bin/true", "true", NULL);
    if (strcmp(how, "crash") == 0)
        *(volatile int *)kept = 0;
    raise(atoi(how));
}

/* Allocates for each line of its input. */
static void serve(void) {
    for (char line[16]; say_ready(), fgets(line, sizeof line, stdin);)
        kept(100000);
}

/* Prints each signal that it gets, until SIGTERM. */
static void signals(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    say_ready();
    for (int number = 0; number != SIGTERM; fflush(stdout))
        printf("%d\n", number = sigwaitinfo(&all, NULL));
    exit(5);
}

static void children(void) {
    char *self[] = {arguments[0], "child", NULL}, *nothing[] = {NULL};
    void *inherited = kept(1000);
    pid_t child;
    for (int raw = 0; raw < 2; raw++) {
        if ((child = raw ? _Fork() : fork()) == 0) {
            free(inherited);
            _exit(!in_child(100));
        }
        wait_for(child);
    }
    if ((child = vfork()) == 0)
        _exit(execve(self[0], self, nothing));
    wait_for(child);
    CHECK(posix_spawn(&child, self[0], NULL, NULL, self, nothing) == 0);
    wait_for(child);
    clearenv();
    execl(self[0], self[0], self[1], NULL);
}

static void child(void) {
    in_child(100);
}

static void become_daemon(void) {
    kept(1000);
    CHECK(daemon(0, 1) == 0);
    in_child(100);
    serve();
}

/* Each of 2^levels stacks allocates once. */
__attribute__((noipa)) static int branch(int levels) {
    if (!levels)
        return !deep_down(1);
    return branch(levels - 1) + 2 * branch(levels - 1) + 1;
}

static void without_descriptors(void) {
    closefrom(0);
    CHECK(chdir("/") == 0);
    CHECK(getuid() != 0 || setuid(65534) == 0);
    branch(14);
    const pid_t child = fork();
    if (child == 0)
        _exit(!in_child(100));
    wait_for(child);
    CHECK(open("/dev/null", O_RDONLY) == 0);
}

static void fork_without_descriptors(void) {
    kept(1);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0);
    const pid_t child = fork();
    if (child == 0)
        _exit(!in_child(100));
    wait_for(child);
}

static void many_stacks(void) {
    branch(14);
}

static void *work(void *barrier) {
    static void *volatile shared[64];
    for (int i = 0; i < 5000; i++)
        free(__atomic_exchange_n(&shared[i % 64], temporary(24), __ATOMIC_ACQ_REL));
    void *blocks[1000];
    for (int i = 0; i < 1000; i++)
        blocks[i] = in_thread(200);
    pthread_barrier_wait(barrier);
    for (int i = 0; i < 1000; i++)
        free(blocks[i]);
    return NULL;
}

static void threads(void) {
    enum {
        COUNT = 20
    };
    pthread_t workers[COUNT];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, COUNT);
    for (int i = 0; i < COUNT; i++)
        CHECK(pthread_create(&workers[i], NULL, work, &barrier) == 0);
    for (int i = 0; i < COUNT; i++)
        pthread_join(workers[i], NULL);
}

static void plug_ins(void) {
    void *first = NULL;
    for (int i = 0; i < 6; i++) {
        void *library = dlopen(i % 2 ? "./second.so" : "./first.so", RTLD_NOW);
        void *(*run)(void) = (void *(*)(void))dlsym(library, "run");
        CHECK(run() && (!first || first == (void *)run));
        first = (void *)run;
        dlclose(library);
    }
}

static void on_signal(int number) {
    in_handler((size_t)number);
}

static void coroutine(void) {
    in_coroutine(1);
}

__attribute__((noipa)) static int descend(int levels) {
    volatile int mark = levels;
    return (levels ? descend(levels - 1) : !deep_down(1)) + mark;
}

__attribute__((noipa)) static void realigned(size_t size) {
    _Alignas(256) volatile char wide[256];
    volatile char varying[size];
    wide[0] = varying[0] = !table(1);
}

#ifdef __x86_64__
/* Its rule claims a frame that reaches far past the end of the stack. */
void *misdescribed(size_t size);
__asm__(".type misdescribed, @function\nmisdescribed: .cfi_startproc\n push %rax\n"
        ".cfi_def_cfa_offset 0x7ffffff0\n call malloc@PLT\n pop %rcx\n ret\n .cfi_endproc\n"
        ".size misdescribed, .-misdescribed");

/* Like the start of many coroutines, it has a rule that looks for a caller above the new stack. */
void run_on(char *top, void (*function)(void));
__asm__("run_on: .cfi_startproc\n push %rbx\n mov %rsp, %rbx\n mov %rdi, %rsp\n call *%rsi\n"
        "mov %rbx, %rsp\n pop %rbx\n ret\n .cfi_endproc");

static void neighbouring_stacks(void) {
    const size_t size = 1 << 16;
    char *low = mmap(NULL, 4 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mprotect(low + 3 * size, size, PROT_NONE) == 0);
    run_on(low + 3 * size, coroutine);
    run_on(low + size, coroutine);
    CHECK(mprotect(low + size, size, PROT_NONE) == 0);
    run_on(low + size, coroutine);
}
#endif

static void *on_small_stack(void *unused) {
    volatile char most_of_it[9000];
    most_of_it[0] = !in_thread(1);
    return unused;
}

static void stacks(void) {
    static char other_stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR2);
    ucontext_t here, there;
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack};
    there.uc_link = &here;
    makecontext(&there, coroutine, 0);
    swapcontext(&here, &there);
    descend(300);
    realigned(100);
#ifdef __x86_64__
    CHECK(misdescribed(1));
    neighbouring_stacks();
#endif
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)PTHREAD_STACK_MIN);
    CHECK(pthread_create(&thread, &small, on_small_stack, NULL) == 0);
    pthread_join(thread, NULL);
}

int main(int count, char **words) {
#define MODE(name)                                                                                 \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {MODE(figures),
                 MODE(functions),
                 MODE(many_blocks),
                 MODE(ending),
                 MODE(serve),
                 MODE(signals),
                 MODE(children),
                 MODE(child),
                 MODE(threads),
                 MODE(many_stacks),
                 MODE(become_daemon),
                 MODE(stacks),
                 MODE(plug_ins),
                 MODE(without_descriptors),
                 MODE(fork_without_descriptors)};
    arguments = words;
    for (size_t i = 0; count > 1 && i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(words[1], modes[i].name) == 0) {
            modes[i].run();
            return 0;
        }
    }
    return 2;
}
