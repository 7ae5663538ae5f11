/* A pool of four workers with planted phases. All time goes through the helper `spin`.
 * With the argument `steady`, nothing is planted after the start. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define KEEP __attribute__((noinline))

static int is_steady;
static volatile unsigned sink;

static long cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

KEEP static void spin(long microseconds) {
    for (long end = cpu_microseconds() + microseconds; cpu_microseconds() < end;)
        for (unsigned turn = 0; turn < 20000; turn++) sink += turn;
}

KEEP static void load_catalogue(void) { spin(100000); }
KEEP static void parse(void) { spin(700); }
KEEP static void reply(void) { spin(1300); }
KEEP static void rebuild_index(void) { spin(80000); }
KEEP static void compact(void) { spin(30000); }

KEEP static void serve(long worker, int request) {
    parse();
    if (!is_steady && worker == 2 && request == 150) rebuild_index();
    if (!is_steady && worker == 0 && request % 100 == 50) compact();
    reply();
}

static void *work(void *number) {
    char name[16];
    snprintf(name, sizeof name, "worker-%d", (int)(long)number);
    pthread_setname_np(pthread_self(), name);
    for (int request = 0; request < 300; request++) serve((long)number, request);
    return NULL;
}

int main(int count, char **words) {
    is_steady = count > 1 && !strcmp(words[1], "steady");
    load_catalogue();
    pthread_t pool[4];
    for (long worker = 0; worker < 4; worker++)
        pthread_create(&pool[worker], NULL, work, (void *)worker);
    for (int worker = 0; worker < 4; worker++) pthread_join(pool[worker], NULL);
}
