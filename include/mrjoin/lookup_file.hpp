// `LookupFile`, a table with its indexes in one file. It includes <mrjoin/join.hpp>.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/core/codec/signature.hpp"
#include "mrjoin/join.hpp"
#include "mrjoin/mapreduce/lookups.hpp"
#include "mrjoin/plan/nodes/lookup_file.hpp"
#include "mrjoin/platform/compiler.hpp"
#include "mrjoin/platform/path.hpp"

namespace mrjoin {

// Writes all of an input for a `LookupFile`, within the budget. The file takes its name only once
// it is whole, so whoever has the earlier one open goes on reading that.
template <class Format, class UserMapper>
Counters write_lookup_file(const Input<Format, UserMapper>& input, Path path,
                           Options options = {}) {
  using namespace detail;
  using Key = typename Input<Format, UserMapper>::Key;
  using Value = typename Input<Format, UserMapper>::Value;
  using Carried = CarriedValue<Input<Format, UserMapper>>;
  using Plain = WithoutOptional<Key>;
  LookupFileSettings settings{
      std::move(path),
      {signature_of<Key>(), signature_of<Value>()},
      {true, std::make_shared<TypedKeyLayout<Plain, Plain>>(0), KeyShape<Plain>::is_interval}};
  ByteBuffer bytes;
  if constexpr (has_addresses<Carried>) {
    settings.map_value = [&bytes](std::string_view encoded) {
      Carried value{};
      RecordDecoder().value(encoded, value);
      bytes.clear();
      TopLevelCodec<Value>::encode(bytes, convert<Value>(value), Encoding::value);
      return bytes.view();
    };
  }
  options.durable = true;
  return store_lookup_file([&](RecordForm form) { return records_of(input, form); }, settings,
                           *local_runner(std::move(options)));
}

// A file from `write_lookup_file`, mapped into memory. It is used as a `LookupTable` is, by any
// number of threads and processes. Any use throws an InputError if it comes upon damage.
template <class KeyType, class ValueType>
class LookupFile
    : public detail::bases::OrderedLookups<LookupFile<KeyType, ValueType>, KeyType, ValueType> {
 public:
  using Key = KeyType;
  using Value = ValueType;

  // Throws an InputError unless the file has these types. A view serves for a string.
  explicit LookupFile(const Path& path) : file_(detail::open_lookup_file(path, path)) {
    using namespace detail;
    const prepared::Description& stored = file_->description;
    if (!stored.columns.empty()) {
      throw InputError(path, 0, "it holds a table of text, which only a TableJoin can read");
    }
    const std::string key = signature_of<Key>();
    const std::string value = signature_of<Value>();
    if (signatures_match(stored.key_type, key) && signatures_match(stored.value_type, value)) {
      return;
    }
    throw InputError(
        path, 0,
        message("its keys are ", printable(stored.key_type), " and its values ",
                printable(stored.value_type), ", but the program reads ", key, " and ", value));
  }

  // It takes the keys that `LookupTable::find` does.
  template <class From = detail::Braced<detail::WithoutOptional<Key>>>
  [[gnu::always_inline]] Found<Value> find(const From& key) const {
    return detail::find_encoded<Key>(key, [this](std::string_view bytes) MRJOIN_INLINED {
      return Found<Value>(file_->image, file_->image.find(bytes, detail::prepared::hash(bytes)));
    });
  }

  // Returns the number of rows, including those with a null key.
  std::size_t size() const { return file_->image.footer().rows; }

 private:
  friend detail::PlanPtr records_of(const LookupFile& file, detail::RecordForm form) {
    return detail::lookup_file_node(file.file_, form, {});
  }
  friend struct detail::CarriedBy<LookupFile>;
  using Carried = Value;

  friend typename LookupFile::OrderedLookups;
  const detail::prepared::Image& image_for(const detail::InexactRule& /*rule*/) const {
    return file_->image;
  }

  detail::OpenLookupFilePtr file_;
};

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"
