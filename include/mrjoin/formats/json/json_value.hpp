// JSON values as they stand in their line, over simdjson's On Demand parser. A value is parsed only
// when it is read, so a number keeps all its digits.
#pragma once

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <new>
#include <optional>
#include <string_view>
#include <utility>

#include "mrjoin/formats/row_text.hpp"
#include "mrjoin/io/text_output/text_writer.hpp"
#include "mrjoin/table/keys/decimal.hpp"

namespace mrjoin::detail {

// A member of an object, or an element of an array, which has no name.
struct JsonMember {
  std::string_view name;
  std::string_view json;
};

inline bool is_json_container(std::string_view json) { return json[0] == '{' || json[0] == '['; }
inline bool is_json_number(std::string_view json) { return json[0] == '-' || is_digit(json[0]); }

// Wraps a simdjson parser. Each text that it is given must have simdjson's padding after it.
class JsonParser {
 public:
  // Calls `visit` with each member of an object or an array. The names are valid until this
  // parser's next call.
  template <class Visit>
  simdjson::error_code split(std::string_view json, Visit visit) {
    simdjson::ondemand::document document;
    if (const auto error = start(json, document)) return error;
    if (const auto error =
            json[0] == '[' ? split_array(document, visit) : split_object(document, visit)) {
      return error;
    }
    return document.current_location().error() == simdjson::SUCCESS ? simdjson::TAPE_ERROR
                                                                    : simdjson::SUCCESS;
  }

  // Returns a string's content, a container's JSON without spaces, or a number's fewest digits.
  // That lies in the line or in `scratch`. Returns nothing for a bad escape or a bad number.
  std::optional<std::string_view> text_of(std::string_view json, RowScratch& scratch) {
    if (json[0] == '"') {
      const std::string_view content = json.substr(1, json.size() - 2);
      return content.find('\\') == content.npos ? content : unescape(json, scratch.next());
    }
    if (is_json_container(json)) {
      ByteBuffer& text = scratch.next();
      char* const start = text.room(json.size() + simdjson::SIMDJSON_PADDING);
      std::size_t size = 0;
      if (simdjson::minify(json.data(), json.size(), start, size) != simdjson::SUCCESS) {
        return std::nullopt;
      }
      return std::string_view(start, size);
    }
    if (!is_json_number(json) || json == "-Infinity" ||
        std::all_of(json.begin(), json.end(), is_digit)) {
      return json;
    }
    if (!number_.parse(json)) return std::nullopt;
    // A double holds any 15 digits, and other numbers stay as they are written.
    double value = 0;
    if (json.find_first_of(".eE") == json.npos || number_.digits().size() > 15 ||
        !parse_exactly(json, value)) {
      return json;
    }
    std::array<char, 48> digits;  // NOLINT(*-member-init): to_chars fills what is read
    ByteBuffer& text = scratch.next();
    text.append(number_text(value, digits));
    return text.view();
  }

  // Returns a number with no needless point or exponent, so that 1e3 can be read as an integer.
  std::string_view plain_number(std::string_view json, RowScratch& scratch) {
    if (!number_.parse(json)) return json;
    ByteBuffer& text = scratch.next();
    number_.append_canonical(text);
    return text.view();
  }

 private:
  simdjson::error_code start(std::string_view json, simdjson::ondemand::document& document) {
    const auto error =
        parser_.iterate(json.data(), json.size(), json.size() + simdjson::SIMDJSON_PADDING)
            .get(document);
    if (error == simdjson::MEMALLOC) throw std::bad_alloc();
    return error;
  }

  template <class Visit>
  static simdjson::error_code split_object(simdjson::ondemand::document& document, Visit& visit) {
    simdjson::ondemand::object object;
    if (const auto error = document.get_object().get(object)) return error;
    for (auto each : object) {
      simdjson::ondemand::field field;
      JsonMember member;
      if (const auto error = std::move(each).get(field)) return error;
      if (const auto error = field.unescaped_key().get(member.name)) return error;
      if (const auto error = take(field.value(), member.json)) return error;
      visit(member);
    }
    return simdjson::SUCCESS;
  }

  template <class Visit>
  static simdjson::error_code split_array(simdjson::ondemand::document& document, Visit& visit) {
    simdjson::ondemand::array array;
    if (const auto error = document.get_array().get(array)) return error;
    for (auto each : array) {
      simdjson::ondemand::value value;
      JsonMember element;
      if (const auto error = each.get(value)) return error;
      if (const auto error = take(value, element.json)) return error;
      visit(element);
    }
    return simdjson::SUCCESS;
  }

  static simdjson::error_code take(simdjson::ondemand::value& value, std::string_view& json) {
    json = value.raw_json_token();
    if (json.empty()) return simdjson::TAPE_ERROR;
    if (is_json_container(json)) {
      if (const auto error = json[0] == '{' ? take_whole<simdjson::ondemand::object>(value, json)
                                            : take_whole<simdjson::ondemand::array>(value, json)) {
        return error;
      }
    }
    while (json.back() == ' ' || json.back() == '\t' || json.back() == '\r') json.remove_suffix(1);
    // Python writes the last two, which JSON itself lacks.
    const bool is_value = json[0] == '"' || is_json_number(json) || is_json_container(json) ||
                          json == "null" || json == "true" || json == "false" || json == "NaN" ||
                          json == "Infinity";
    return is_value ? simdjson::SUCCESS : simdjson::TAPE_ERROR;
  }

  template <class Container>
  static simdjson::error_code take_whole(simdjson::ondemand::value& value, std::string_view& json) {
    Container container;
    const simdjson::error_code error = value.get<Container>().get(container);
    return error != simdjson::SUCCESS ? error : container.raw_json().get(json);
  }

  std::optional<std::string_view> unescape(std::string_view json, ByteBuffer& to) {
    simdjson::ondemand::document document;
    std::string_view content;
    if (start(json, document) != simdjson::SUCCESS ||
        document.get_string().get(content) != simdjson::SUCCESS) {
      return std::nullopt;
    }
    to.append(content);
    return to.view();
  }

  simdjson::ondemand::parser parser_;
  Decimal number_;
};

}  // namespace mrjoin::detail
