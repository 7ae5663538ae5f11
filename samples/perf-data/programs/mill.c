/* A program to record: threads, a fork, a library that is loaded late, and inlined functions. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static long rounds;
static volatile unsigned long sink;

static inline __attribute__((always_inline)) void turn(long step) {
    sink = sink * 31 + step;
}

__attribute__((noinline)) static void grind(long steps) {
    for (long step = 0; step < steps; step++)
        turn(step);
}

__attribute__((noinline)) static void descend(int depth) {
    if (depth > 0)
        descend(depth - 1);
    grind(rounds / 4);
    sink++;
}

static void *worker(void *unused) {
    descend(3);
    return unused;
}

int main(int count, char **words) {
    rounds = atol(words[1]);
    pthread_t thread;
    pthread_create(&thread, 0, worker, 0);
    grind(rounds);
    pthread_join(thread, 0);
    if (fork() == 0) {
        descend(1);
        _exit(0);
    }
    wait(0);
    if (count > 2)
        ((void (*)(long))dlsym(dlopen(words[2], RTLD_NOW), "sift"))(rounds);
    return 0;
}
