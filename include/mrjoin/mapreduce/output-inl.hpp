#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "mrjoin/core/handles.hpp"
#include "mrjoin/io/output/directory_destination.hpp"
#include "mrjoin/io/output/file_destination.hpp"
#include "mrjoin/io/output/file_names.hpp"
#include "mrjoin/mapreduce/output.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND Target file_target(std::string path) { return file_at(std::move(path)); }

MRJOIN_ON_DEMAND Target directory_target(std::string path) {
  return {Target::directory, std::move(path), [](Environment& environment, const Target& target) {
            return unique_as<Destination, DirectoryDestination<>>(environment, target.path,
                                                                  target.extension);
          }};
}

MRJOIN_INLINE Target standard_output_target() {
  return {Target::standard_output, {}, [](Environment& environment, const Target& /*target*/) {
            return open_standard_output(environment);
          }};
}

MRJOIN_INLINE FileOutput<FormattedText<AllFields>> file_output(Target target, TextFormat format) {
  const std::string_view named = delimiter_named_by(target.kind == Target::file ? target.path : "");
  return {std::move(target), {std::move(format), {}, named}};
}

MRJOIN_INLINE Target with_format(const Target& given, std::string_view extension, bool is_text,
                                 bool is_default) {
  Target target = given;
  target.extension =
      given.compression != nullptr ? extension_of({.compression = given.compression}) : extension;
  if (target.kind == Target::file && is_text && target.extension.empty() &&
      names_compression(target.path)) {
    throw UsageError(
        message(printable(target.path),
                " would not be compressed: set TextFormat::compression, or give it another name"));
  }
  if (is_default) refuse_name_of_other_format(target.path);
  return target;
}

}  // namespace mrjoin::detail

namespace mrjoin::formats {

MRJOIN_ON_DEMAND std::size_t OutputContext::threads() const {
  return state_.destination->separates_parts() ? 1 : state_.resources->workers;
}

// The other half is for pieces that wait for their turn.
MRJOIN_ON_DEMAND std::size_t OutputContext::memory() const {
  return state_.resources->write_memory / 2 * threads();
}

MRJOIN_ON_DEMAND void OutputContext::warn(const std::string& text) const {
  state_.environment->warn(text);
}

}  // namespace mrjoin::formats
