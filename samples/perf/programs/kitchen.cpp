// Usage: kitchen ROUNDS [threads]
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <pthread.h>
#include <string>
#include <thread>
#include <vector>

namespace pantry {
struct Shelf {
    std::map<std::string, int> jars;
    __attribute__((noinline)) void stock(int rounds) {
        for (int i = 0; i < rounds; i++) jars["jar number " + std::to_string(i % 300)] += i;
    }
};
}

static inline unsigned fold(unsigned dough, unsigned turn) { return dough * 31 + (dough >> 3) + turn; }

__attribute__((noinline)) unsigned knead(int rounds) {
    unsigned dough = 1;
    for (int i = 0; i < rounds * 60; i++) dough = fold(dough, i);
    return dough;
}

__attribute__((noinline)) unsigned layer(int depth, int rounds) {
    return depth ? layer(depth - 1, rounds) ^ layer(depth - 1, rounds + 1) : knead(rounds / 16);
}

__attribute__((noinline)) int sift(int rounds) {
    std::vector<int> grains(rounds);
    for (int &grain : grains) grain = rand();
    std::sort(grains.begin(), grains.end(), [](int a, int b) { return a % 1000 < b % 1000; });
    return grains[0];
}

int main(int argc, char **argv) {
    int rounds = atoi(argv[1]);
    unsigned stirred = 0;
    if (argc > 2) {
        std::thread([&] {
            pthread_setname_np(pthread_self(), "sous chef 2");
            unsigned pot = 1;
            for (int i = 0; i < rounds * 60; i++) pot = pot * 17 + (pot >> 5) + i;
            stirred = pot;
        }).join();
    }
    pantry::Shelf shelf;
    shelf.stock(rounds);
    printf("%u %u %d\n", stirred, layer(4, rounds), sift(rounds));
}
