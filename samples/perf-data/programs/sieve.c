/* The library that mill.c loads. */
static volatile unsigned long sink;

void sift(long steps) {
    for (long step = 0; step < steps; step++)
        sink = sink * 33 + step;
}
