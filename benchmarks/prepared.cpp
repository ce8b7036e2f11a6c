// The prepared section's work inside a program: prepared WORK ENGINE ROWS FILE.
// It prints the seconds of one operation, and fails if an answer is wrong.

#include <cdb.h>
#include <fcntl.h>
#include <lmdb.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <iostream>
#include <mrjoin/lookup_file.hpp>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace {

using Number = std::uint64_t;

struct Task {
  std::string_view engine;
  Number rows;
  std::string file;
};

void require(bool holds) {
  if (!holds) throw std::runtime_error("a call has failed, or an answer is wrong");
}

// It gives each number another, in no order.
Number scrambled(Number n) {
  n *= 0x9e3779b97f4a7c15;
  return n ^ n >> 29U;
}

template <class Work>
double seconds_each(Number count, Work work) {
  const auto start = std::chrono::steady_clock::now();
  for (Number i = 0; i < count; ++i) work(i);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
         static_cast<double>(count);
}

// `value_of(row)` must look that row up, and give its number. The first round warms the caches.
template <class ValueOf>
double seconds_to_find(Number rows, ValueOf value_of) {
  const auto find = [&](Number i) {
    const Number row = scrambled(i) % rows;
    require(value_of(row) == row);
  };
  const Number count = std::min<Number>(rows, 1'000'000);
  seconds_each(count, [&](Number i) { find(count + i); });
  return seconds_each(count, find);
}

// Ordered lookups in memory

struct Span {
  Number start;
  Number end;
  Number row;
};

Span span_of(Number row) { return {10 * row, 10 * row + 7, row}; }
auto interval_of(const Span& span) {
  return mrjoin::KeyInterval<Number>::closed(span.start, span.end);
}

// A thousand symbols take turns.
using Tick = std::pair<std::uint32_t, Number>;
Tick tick_of(Number row, Number later = 0) {
  return {static_cast<std::uint32_t>(row % 1000), 10 * row + later};
}

template <class MakeKey>
auto table_of(Number rows, MakeKey key_of) {
  return mrjoin::LookupTable(mrjoin::keyed(std::views::iota(Number{0}, rows), key_of));
}
auto tick_table(Number rows) {
  return table_of(rows, [](Number row) { return tick_of(row); });
}
auto span_table(Number rows) {
  return table_of(rows, [](Number row) { return interval_of(span_of(row)); });
}

double as_of(const Task& task) {
  if (task.engine == "mrjoin") {
    const auto table = tick_table(task.rows);
    return seconds_to_find(task.rows,
                           [&](Number row) { return table.find_as_of(tick_of(row, 3))[0]; });
  }
  std::vector<std::pair<Tick, Number>> ticks;
  ticks.reserve(task.rows);
  for (Number row = 0; row < task.rows; ++row) ticks.emplace_back(tick_of(row), row);
  std::ranges::sort(ticks);
  return seconds_to_find(task.rows, [&](Number row) {
    return std::ranges::upper_bound(ticks, tick_of(row, 3), {}, &std::pair<Tick, Number>::first)[-1]
        .second;
  });
}

double containing(const Task& task) {
  if (task.engine == "mrjoin") {
    const auto table = span_table(task.rows);
    return seconds_to_find(task.rows,
                           [&](Number row) { return table.find_containing(10 * row + 3)[0]; });
  }
  std::vector<Span> spans;
  spans.reserve(task.rows);
  for (Number row = 0; row < task.rows; ++row) spans.push_back(span_of(row));
  return seconds_to_find(task.rows, [&](Number row) {
    const Span& span = std::ranges::upper_bound(spans, 10 * row + 3, {}, &Span::start)[-1];
    return 10 * row + 3 <= span.end ? span.row : task.rows;
  });
}

template <class MakeJoin>
double seconds_to_join_ten(Number rows, MakeJoin make_join) {
  std::vector<Number> ten(10);
  const auto join = [&](Number i) {
    for (Number next = 10 * i; Number & row : ten) row = scrambled(next++) % rows;
    const auto joined = make_join(ten).collect();
    require(joined.size() == 10 && joined[9].right == ten[9]);
  };
  seconds_each(std::min<Number>(rows, 20'000), join);
  return seconds_each(5000, [&](Number i) { join(i + 20'000); });
}

double small_join(const Task& task) {
  if (task.engine == "intervals") {
    const auto table = span_table(task.rows);
    return seconds_to_join_ten(task.rows, [&](const auto& ten) {
      return inner_join(mrjoin::keyed(ten, [](Number row) { return 10 * row + 3; }), table);
    });
  }
  const auto table = tick_table(task.rows);
  return seconds_to_join_ten(task.rows, [&](const auto& ten) {
    auto join = inner_join(mrjoin::keyed(ten, [](Number row) { return tick_of(row); }), table);
    return task.engine == "keep" ? join.keep(mrjoin::KeepMatch::last) : join.as_of();
  });
}

// Stores on disk, with keys of 8 bytes and values of 32

struct Value {
  Number row, a, b, c;
};
using File = mrjoin::LookupFile<Number, Value>;

Number row_in(const void* value) {
  Number row = 0;
  std::memcpy(&row, value, sizeof row);
  return row;
}

struct Lmdb {
  Lmdb(const std::string& path, unsigned flags) {
    require(mdb_env_create(&environment) == 0 &&
            mdb_env_set_mapsize(environment, 64UL << 30U) == 0 &&
            mdb_env_open(environment, path.c_str(), flags | MDB_NOSUBDIR | MDB_NOLOCK, 0644) == 0 &&
            mdb_txn_begin(environment, nullptr, flags & MDB_RDONLY, &transaction) == 0 &&
            mdb_dbi_open(transaction, nullptr, MDB_INTEGERKEY, &table) == 0);
  }

  MDB_env* environment = nullptr;
  MDB_txn* transaction = nullptr;
  MDB_dbi table = 0;
};

void write_store(const Task& task) {
  if (task.engine == "mrjoin") {
    const auto map = [](Number row, mrjoin::Context<Number, Value>& out) {
      out.write(scrambled(row), Value{row, 1, 2, 3});
    };
    mrjoin::write_lookup_file(
        mrjoin::Input(mrjoin::in_memory(std::views::iota(Number{0}, task.rows)), map), task.file,
        {.memory = 64U << 20U});
    return;
  }
  const auto for_each_row = [&](auto put) {
    for (Number row = 0; row < task.rows; ++row) put(scrambled(row), Value{row, 1, 2, 3});
  };
  if (task.engine == "lmdb") {
    const Lmdb lmdb(task.file, MDB_WRITEMAP);
    for_each_row([&](Number number, Value value) {
      MDB_val key{sizeof number, &number};
      MDB_val data{sizeof value, &value};
      require(mdb_put(lmdb.transaction, lmdb.table, &key, &data, 0) == 0);
    });
    return require(mdb_txn_commit(lmdb.transaction) == 0);
  }
  const int file = ::open(task.file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
  struct cdb_make maker{};
  require(cdb_make_start(&maker, file) == 0);
  for_each_row([&](Number key, Value value) {
    require(cdb_make_add(&maker, &key, sizeof key, &value, sizeof value) == 0);
  });
  require(cdb_make_finish(&maker) == 0 && ::fsync(file) == 0);
}

double find_in_store(const Task& task) {
  if (task.engine == "mrjoin") {
    const File file(task.file);
    return seconds_to_find(task.rows, [&](Number row) { return file.find(scrambled(row))[0].row; });
  }
  if (task.engine == "lmdb") {
    const Lmdb lmdb(task.file, MDB_RDONLY);
    return seconds_to_find(task.rows, [&](Number row) {
      Number number = scrambled(row);
      MDB_val key{sizeof number, &number};
      MDB_val data{};
      require(mdb_get(lmdb.transaction, lmdb.table, &key, &data) == 0);
      return row_in(data.mv_data);
    });
  }
  struct cdb store{};
  require(cdb_init(&store, ::open(task.file.c_str(), O_RDONLY | O_CLOEXEC)) == 0);
  return seconds_to_find(task.rows, [&](Number row) {
    const Number key = scrambled(row);
    require(cdb_find(&store, &key, sizeof key) > 0);
    return row_in(cdb_get(&store, cdb_datalen(&store), cdb_datapos(&store)));
  });
}

double run(std::string_view work, const Task& task) {
  if (work == "as-of") return as_of(task);
  if (work == "containing") return containing(task);
  if (work == "join") return small_join(task);
  if (work == "find") return find_in_store(task);
  if (work == "open") {
    return seconds_each(1, [&](Number) { require(File(task.file).size() == task.rows); });
  }
  std::filesystem::remove(task.file);
  return seconds_each(1, [&](Number) { write_store(task); });
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  std::cout << run(argv[1], {argv[2], std::stoul(argv[3]), argv[4]}) << '\n';
}
