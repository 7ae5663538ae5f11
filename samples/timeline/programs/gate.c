/* Planted waits: 200 short naps, and one long wait for a lock. It prints the nanoseconds of each. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned sink;

static long now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* It differs between two calls by the time that the thread was off the CPU. */
static long off_cpu(void) { return now(CLOCK_MONOTONIC) - now(CLOCK_THREAD_CPUTIME_ID); }

KEEP static void nap(void) { usleep(1000); }
KEEP static void pass_gate(void) { pthread_mutex_lock(&gate); }

KEEP static void grind(void) {
    for (long end = now(CLOCK_THREAD_CPUTIME_ID) + 200000000; now(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (unsigned turn = 0; turn < 20000; turn++) sink += turn;
}

static void *visit(void *unused) {
    pthread_setname_np(pthread_self(), "visitor");
    long start = off_cpu();
    pass_gate();
    printf("pass_gate\t%ld\n", off_cpu() - start);
    return unused;
}

int main(void) {
    pthread_t visitor;
    pthread_mutex_lock(&gate);
    pthread_create(&visitor, NULL, visit, NULL);
    long start = off_cpu();
    for (int naps = 0; naps < 200; naps++) nap();
    printf("nap\t%ld\n", off_cpu() - start);
    grind();
    pthread_mutex_unlock(&gate);
    pthread_join(visitor, NULL);
}
