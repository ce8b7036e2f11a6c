#pragma once

#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "mrjoin/io/delimited/delimited.hpp"
#include "mrjoin/io/input/member_reader.hpp"
#include "mrjoin/mapreduce/pipeline_step.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {

// What `read_as` returns.
template <class T, class Format>
class ReadStep : public PipelineStep<ReadStep<T, Format>, T> {
 public:
  explicit ReadStep(Format format)
      : format_(std::move(format)), columns_(detail::shared_names(detail::member_names<T>())) {}

  // Makes the member read the column of that name. Outputs still use the member's own name.
  template <class Member>
  ReadStep& rename(Member T::* member, std::string column) {
    std::vector<std::string> columns = *columns_;
    T object{};
    const auto fields = detail::fields_of(object);
    detail::for_each_index<std::tuple_size_v<decltype(fields)>>([&](auto i) {
      const void* const field = std::addressof(std::get<i>(fields));
      if (field == std::addressof(object.*member)) columns[i] = column;
    });
    columns_ = detail::shared<const std::vector<std::string>>(std::move(columns));
    return *this;
  }

 private:
  friend typename ReadStep::PipelineStep;

  detail::Planned<detail::StructLoop<Format, T>> plan() const {
    using namespace detail;
    Readable input = describe_format(format_);
    const StructLoop<Format, T> loop(add_members(input, *columns_));
    return {read_node(std::move(input)), loop};
  }

  Format format_;
  std::shared_ptr<const std::vector<std::string>> columns_;  // for each member
};

// Returns a step with a T for each row of a format whose rows have names. Each member reads the
// column of its name, whatever the case, spaces, `_` and `-` in that.
template <class T, detail::InputFormat Format>
auto read_as(Format format) {
  using namespace detail;
  constexpr bool has_rows = AnyRow<typename Format::Item>;
  static_assert(has_rows,
                "mrjoin: read_as needs a format whose rows have names, such as Delimited, Parquet "
                "or JsonLines: for any other, write a mapper");
  constexpr bool is_plain = PlainStruct<T>;
  static_assert(is_plain,
                "mrjoin: read_as needs a plain struct: an aggregate of up to 64 members, with no "
                "base class and no array, union, bit-field, reference or const member");
  if constexpr (is_plain && has_rows) {
    static_assert(has_only_field_values<T, typename Format::Item>(),
                  "mrjoin: read_as reads members that are numbers, bool, times, strings, enums or "
                  "optionals of those: give any other type a mrjoin::TextForm");
    if constexpr (has_only_field_values<T, typename Format::Item>()) {
      return ReadStep<T, Format>(std::move(format));
    }
  }
}

// Reads delimited text. Without a header, the members name its columns in order.
template <class T>
auto read_as(Path path, DelimitedOptions options = {}) {
  return read_as<T>(Delimited(std::move(path), std::move(options)));
}

}  // namespace mrjoin
