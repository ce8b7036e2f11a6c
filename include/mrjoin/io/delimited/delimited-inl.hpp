#pragma once

#include <memory>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/delimited/delimited.hpp"
#include "mrjoin/io/delimited/delimited_reader.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {

[[gnu::noinline]] MRJOIN_INLINE Delimited::Delimited(Path path, DelimitedOptions options)
    : location_{std::move(path)}, options_(std::move(options)) {}
MRJOIN_INLINE Delimited::Delimited(Path path) : Delimited(std::move(path), {}) {}
[[gnu::cold]] MRJOIN_INLINE Delimited::Delimited(const Delimited&) = default;
[[gnu::cold]] MRJOIN_INLINE Delimited::Delimited(Delimited&&) noexcept = default;
[[gnu::cold]] MRJOIN_INLINE Delimited::~Delimited() = default;

MRJOIN_INLINE std::unique_ptr<formats::Reader> Delimited::open(
    formats::InputContext& context) const {
  return detail::unique_as<formats::Reader, detail::DelimitedReader>(context, location_, options_);
}

}  // namespace mrjoin
