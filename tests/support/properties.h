#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace stillgreen {

/// The seed of generated inputs: `$STILLGREEN_SEED` if that is set, and otherwise `usual`.
std::uint32_t seedOr(std::uint32_t usual);

/// Checks a property on `cases` generated inputs, which depend only on the seed. The property draws its input
/// with the functions below, and states its claim with `require`. RapidCheck shrinks a failing input before
/// it is reported.
void checkProperty(int cases, const std::function<void()>& property);

void require(bool claim, const std::string& what);

/// From `least` to `most`, both included.
int anyInt(int least, int most);

inline bool oneIn(int chances) {
    return anyInt(1, chances) == chances;
}

template <class Value>
Value anyOf(std::initializer_list<Value> values) {
    return values.begin()[anyInt(0, static_cast<int>(values.size()) - 1)];
}

template <class Value>
void shuffle(std::vector<Value>& values) {
    std::shuffle(values.begin(), values.end(), std::mt19937(anyInt(0, 1'000'000)));
}

} // namespace stillgreen
