// `group_by` is `aggregate`, with a mapper that writes only what the folds take of each item.
#pragma once

#include <concepts>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "mrjoin/mapreduce/folds/aggregate.hpp"
#include "mrjoin/platform/compiler.hpp"

namespace mrjoin::detail {

struct TakeNothing {
  Nothing operator()(const auto& /*item*/) const { return {}; }
};

template <class Item>
struct TakeWhole {
  const Item& operator()(const Item& item) const { return item; }  // NOLINT(*-return-const-ref-*)
};

template <class Item, class Fold>
auto with_its_function(const Fold& fold) {
  if constexpr (is_instance<Fold, FoldOfMember>) {
    return fold;
  } else if constexpr (std::same_as<const Fold, decltype(folds::count)> && !Optional<Item>) {
    return folds::of(TakeNothing(), fold);
  } else {
    return folds::of(TakeWhole<Item>(), fold);
  }
}

template <class Carried, class KeyFunction, class... Functions>
struct GroupMapper {
  static constexpr bool takes_addresses = true;
  using Key = ResultOf<KeyFunction, Carried>;
  using Values = std::tuple<ResultOf<Functions, Carried>...>;
  using Value = std::conditional_t<sizeof...(Functions) == 1, Element<0, Values>, Values>;
  using Context = mrjoin::Context<Key, Value>;

  [[gnu::always_inline]] void map(const Carried& item, Context& context) {
    with_result(key_of, item,
                [&](const auto& key) MRJOIN_INLINED { write(item, writer_of(context), key); });
  }

  // Takes one more value of the item in each call, and in the last writes them all.
  template <class... Taken>
  [[gnu::always_inline]] void write(const Carried& item, RecordWriter& writer, const auto& key,
                                    const Taken&... taken) {
    if constexpr (sizeof...(Taken) < sizeof...(Functions)) {
      with_result(std::get<sizeof...(Taken)>(functions), item,
                  [&](const auto& value)
                      MRJOIN_INLINED { write(item, writer, key, taken..., value); });
    } else if constexpr (sizeof...(Taken) == 1) {
      write_record<Key, Value>(writer, key, taken..., Nullness::value);
    } else {
      write_record<Key, Value>(writer, key, std::tie(taken...), Nullness::value);
    }
  }

  KeyFunction key_of;
  std::tuple<Functions...> functions;
};

template <class Step, class KeyFunction, class... Folds, class... Functions>
auto groups_of_members(const Step& step, const KeyFunction& key,
                       const FoldOfMember<Folds, Functions>&... each) {
  using Carried = typename Step::Carried;
  if constexpr ((check_function<KeyFunction, Step>() && ... && check_function<Functions, Step>())) {
    using Mapper = GroupMapper<Carried, KeyFunction, Functions...>;
    const auto name = [&](FieldNames& names) {
      const std::string_view member = name_read_by(key);
      member.empty() ? names.add_part<typename Mapper::Key>("key")
                     : names.add_member<typename Mapper::Key>(member);
      (name_results<ResultOf<Functions, Carried>>(each.fold, name_read_by(each.function), names),
       ...);
    };
    const Input input(step, Mapper{key, {each.function...}});
    if constexpr (sizeof...(each) == 1) {
      return aggregation_of(input, each.fold..., name);
    } else {
      return aggregation_of(input, folds::each(each.fold...), name);
    }
  }
}

template <class Step, class KeyFunction, class... Folds>
auto groups_of(const Step& step, KeyFunction key, const Folds&... folds) {
  constexpr bool are_folds = (!std::is_member_pointer_v<Folds> && ...);
  static_assert(are_folds,
                "mrjoin: group_by takes one key, and then folds: for several columns, give a "
                "function that returns a struct or a tuple");
  if constexpr (are_folds) {
    return groups_of_members(step, key, with_its_function<typename Step::Item>(folds)...);
  }
}

}  // namespace mrjoin::detail
