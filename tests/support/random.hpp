#pragma once

#include <cstddef>
#include <initializer_list>
#include <random>

namespace test {

// Gives the same numbers with every standard library, which distributions do not.
class Random {
 public:
  explicit Random(unsigned seed) : bits_(seed) {}

  std::size_t below(std::size_t bound) { return bits_() % bound; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace test
