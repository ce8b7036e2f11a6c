#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "mrjoin/config.hpp"
#include "mrjoin/io/text/columns.hpp"
#include "mrjoin/io/values/text_form.hpp"

namespace mrjoin::detail {

MRJOIN_ON_DEMAND std::size_t find_loosely(NameList names, std::string_view text) {
  std::size_t index = 0;
  while (index < names.size() && !loosely_equal(names[index], text)) ++index;
  return index;
}

MRJOIN_ON_DEMAND std::string one_of(NameList names) {
  return "one of " + listed(std::vector<std::string>(names.begin(), names.end()));
}

MRJOIN_ON_DEMAND Error unnamed_value(std::int64_t value, NameList names) {
  return Error{
      message("an enum has the value ", std::to_string(value), ", which is not ", one_of(names))};
}

}  // namespace mrjoin::detail
