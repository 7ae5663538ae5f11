// Holds, churns and leaks memory on lines that the tests know by their comments.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace barn {

struct Bale {
    long weight[8];
};

static inline std::vector<Bale> stack_bales(int count) {
    return std::vector<Bale>(count);  // peak
}

__attribute__((noinline)) long harvest(int count) {
    std::vector<Bale> loft = stack_bales(count);
    std::map<int, long> ledger;
    for (int row = 0; row < 300; row++) {
        ledger[row] = loft[row].weight[0] + row;  // nodes
    }
    return ledger[count % 300];
}

__attribute__((noinline)) long label(int rounds) {
    long sum = 0;
    for (int round = 0; round < rounds; round++) {
        std::string tag(4000, 'a' + round % 26);  // churn
        sum += tag[round % 4000];
    }
    return sum;
}

char *volatile trough;

__attribute__((noinline)) void feed(int count) {
    for (int animal = 0; animal < count; animal++) {
        trough = static_cast<char *>(calloc(10000, 1));  // leak
    }
    trough = nullptr;
}

}  // namespace barn

int main(int count, char **arguments) {
    barn::feed(30);
    long sum = barn::label(5000);
    sum += barn::harvest(count > 1 ? atoi(arguments[1]) : 65536);
    sum += barn::label(1000);
    return sum == 0;
}
