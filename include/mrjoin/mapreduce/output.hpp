#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/output/callback_output.hpp"
#include "mrjoin/io/output/container_output.hpp"
#include "mrjoin/io/output/framed_destination.hpp"
#include "mrjoin/io/output/target.hpp"
#include "mrjoin/io/sequence_file/sequence_file.hpp"
#include "mrjoin/io/text_output/text_format.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {
namespace detail {

MRJOIN_ON_DEMAND Target file_target(std::string path);
MRJOIN_ON_DEMAND Target directory_target(std::string path);
Target standard_output_target();

// Returns the target for a format with that extension. It refuses a name that promises another
// format.
Target with_format(const Target& given, std::string_view extension, bool is_text, bool is_default);

template <class Format, class Item>
concept HasFileWriter = requires { &Format::template file_writer<Item>; };

template <class Format>
class PartitionedOutput;

// An output in a file, in a directory or on standard output, with its format.
template <class Format>
struct FileOutput {
  Target location;
  Format format;

  // Writes text in a form of your own: `formatter(item, out)` gives a `TextWriter` the fields of
  // one line. Each worker has its own copy of the formatter.
  template <class Formatter>
    requires is_instance<Format, FormattedText>
  FileOutput<FormattedText<Formatter>> formatted(Formatter formatter) const& {
    return FileOutput(*this).formatted(std::move(formatter));
  }
  template <class Formatter>
    requires is_instance<Format, FormattedText>
  FileOutput<FormattedText<Formatter>> formatted(Formatter formatter) && {
    return {std::move(location),
            {std::move(format.text), std::move(formatter), format.named_delimiter}};
  }

  // Lets each worker write its own part file, in no order, where a map-side join or a map-only job
  // would write one part in the order of its input. That is quicker on many cores. The output must
  // be a directory.
  FileOutput many_parts() const& { return FileOutput(*this).many_parts(); }
  FileOutput many_parts() && {
    if (location.kind != Target::directory) {
      throw UsageError("only a directory can have many parts");
    }
    location.many_parts = true;
    return std::move(*this);
  }

  // Writes a `name=value` folder for each value of those columns, which the files then lack. The
  // output must be a directory.
  PartitionedOutput<Format> partition_by(std::vector<std::string> columns) const {
    if (location.kind != Target::directory || columns.empty()) {
      throw UsageError(
          message(Option::partition_by, " needs ", Option::output_dir, " and a column"));
    }
    return {*this, std::move(columns)};
  }

  template <class Item>
  Target target() const {
    constexpr bool is_text = is_instance<Format, FormattedText>;
    std::string extension;
    if constexpr (requires { format.extension(); }) extension = format.extension();
    bool is_default = false;
    if constexpr (is_text) is_default = format.is_default;
    Target target = with_format(location, extension, is_text, is_default);
    if constexpr (HasFileWriter<Format, Item>) {
      target.frame = [this](std::unique_ptr<Destination> inner, const OutputContext& context) {
        const auto make = [this, &context](formats::FileSink& sink) {
          return format.template file_writer<Item>(context, sink);
        };
        return unique_as<Destination, FramedDestination<decltype(make)>>(std::move(inner), make);
      };
    }
    return target;
  }

  template <class Item>
  auto writer(const OutputContext& context) const {
    return format.template writer<Item>(context);
  }
};

FileOutput<FormattedText<AllFields>> file_output(Target target, TextFormat format);

inline FileOutput<SequenceOutput> file_output(Target target, SequenceFileFormat format) {
  return {std::move(target), {format}};
}

template <class Format>
  requires(!std::convertible_to<Format, TextFormat> &&
           !std::convertible_to<Format, SequenceFileFormat>)
FileOutput<Format> file_output(Target target, Format format) {
  return {std::move(target), std::move(format)};
}

}  // namespace detail

// Text in a file, in a directory or on standard output.
using TextOutput = detail::FileOutput<detail::FormattedText<detail::AllFields>>;

// Where a result goes. A format is `TextFormat`, `SequenceFileFormat` or any other output format.
// Text outputs also have
// `.formatted([](const auto& item, TextWriter& out) { ... })`, to choose the fields.
struct Output {
  // Writes one file, which is replaced only if the run succeeds, and never if it is an input. Links
  // are followed. A device or a named pipe is written to instead.
  template <class Format = TextFormat>
  static auto file(Path path, Format format) {
    return detail::file_output(detail::file_target(std::move(path)), std::move(format));
  }

  // Writes delimited text, with a header if the name is like x.csv or x.tsv. A name that promises
  // another format, such as x.parquet, is a UsageError.
  template <std::same_as<TextFormat> Format = TextFormat>
  static auto file(Path path) {
    auto output = file(std::move(path), Format{});
    output.format.is_default = true;
    return output;
  }

  // Writes part files and `_SUCCESS`, as Hadoop does. The directory must be new or empty.
  template <class Format = TextFormat>
  static auto directory(Path path, Format format = {}) {
    return detail::file_output(detail::directory_target(std::move(path)), std::move(format));
  }

  // Writes to file descriptor 1. Flush `std::cout` and `stdout` first.
  template <class Format = TextFormat>
  static auto standard_output(Format format = {}) {
    return detail::file_output(detail::standard_output_target(), std::move(format));
  }

  // Inserts the items at the container's end, once the run has succeeded.
  template <class Container>
  static detail::ContainerOutput<Container> container(Container& container) {
    return detail::ContainerOutput<Container>(container);
  }

  // Calls `callback(item)` from any worker, but never from two at once. The item and its views are
  // valid until it returns.
  template <class Callback>
  static detail::CallbackOutput<Callback> callback(Callback callback) {
    return detail::CallbackOutput<Callback>(std::move(callback));
  }
};

}  // namespace mrjoin

#ifndef MRJOIN_COMPILED
#include "mrjoin/mapreduce/output-inl.hpp"
#endif
