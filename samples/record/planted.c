// Spends its time in `planted`. It then copies its input and its arguments, and ends as the first says.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef ROUNDS
#define ROUNDS 300000000
#endif

static volatile unsigned long sink;
static void *volatile held;

__attribute__((noinline)) static void planted(long rounds) {
    held = malloc(1 << 20);
    usleep(20000);
    for (long round = 0; round < rounds; round++) sink = sink * 31 + round;
}

int main(int count, char **words) {
    const char *ending = count > 1 ? words[1] : "0";
    planted(ROUNDS);
    for (int letter; (letter = getchar()) != EOF;) putchar(letter);
    for (int at = 1; at < count; at++) printf("[%s]\n", words[at]);
    fflush(stdout);
    if (strcmp(ending, "crash") == 0) raise(SIGSEGV);
    while (strcmp(ending, "forever") == 0) planted(1000000);
    return atoi(ending);
}
