// The seeded choices that drive a run, and the checks that a run makes on itself.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <random>

/// Draw once in a statement: compilers evaluate arguments in different orders.
class FDice {
public:
    int Between(int Low, int High) { return Low + static_cast<int>(Engine() % static_cast<unsigned>(High - Low + 1)); }
    bool OneIn(int Count) { return Between(1, Count) == 1; }

    template <typename T> T Among(std::initializer_list<T> Choices) {
        return Choices.begin()[Between(0, static_cast<int>(Choices.size()) - 1)];
    }

private:
    std::mt19937 Engine{20'240'229};
};

inline void Expect(bool bHolds, const char* What) {
    if (!bHolds) {
        std::fprintf(stderr, "Expected that %s\n", What);
        std::exit(1);
    }
}
