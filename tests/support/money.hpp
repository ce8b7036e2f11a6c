// A type with a Codec of its own.
#pragma once

#include <mrjoin/join.hpp>

struct Money {
  long cents = 0;
};

template <>
struct mrjoin::Codec<Money> {
  static void encode(Encoder& out, const Money& money) { out(money.cents); }
  static void decode(Decoder& in, Money& money) { in(money.cents); }
};
