// A format of your own, for input and output: structs that lie in a file as they do in memory.
#pragma once

#include <memory>
#include <mrjoin/join.hpp>
#include <string>
#include <vector>

template <class Record>
struct FixedWidth {
  using Item = Record;

  struct Reader : mrjoin::formats::Reader {
    std::size_t splits() const override { return files->splits(); }
    std::uint64_t size_hint() const override { return files->total_bytes(); }

    void read(mrjoin::formats::ReadTask& task) override {
      std::vector<Record> records;
      while (const auto number = task.next_split(splits())) {
        const auto [file, offset, size] = files->split(*number);
        records.resize((size - 1) / sizeof(Record) + 1);  // so a cut record is an error
        files->read(file, offset,
                    {reinterpret_cast<char*>(records.data()), records.size() * sizeof(Record)});
        task.begin_file(files->name(file));
        task.set_line(offset / sizeof(Record) + 1);
        task.emit(records);
      }
    }

    std::unique_ptr<const mrjoin::formats::FileList> files;
  };

  std::string name() const { return path; }
  std::unique_ptr<Reader> open(mrjoin::formats::InputContext& context) const {
    auto reader = std::make_unique<Reader>();
    reader->files = context.files(path, sizeof(Record));
    return reader;
  }

  std::string path;
};

// It writes the value of each of a job's items.
struct FixedWidthFormat {
  struct Writer {
    void append(const auto& item) {
      piece.append({reinterpret_cast<const char*>(&item.second), sizeof item.second});
    }
    std::size_t size() const { return piece.size(); }
    mrjoin::formats::Piece& seal() { return piece; }

    mrjoin::formats::Piece piece;
  };

  template <class Item>
  Writer writer(const mrjoin::formats::OutputContext& /*context*/) const {
    return {};
  }
};
