// Real files and processes for the tests.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <list>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "support/system.hpp"

namespace test {

using Strings = std::vector<std::string>;

inline constexpr std::size_t least_memory = 1 << 20;

// Windows would take a plain string to be in its own code page.
inline std::filesystem::path native(const std::string& path) {
  return std::u8string(path.begin(), path.end());
}

inline std::string text_of(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

inline std::string read_file(const std::string& path) {
  const std::ifstream file(native(path), std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

inline Strings lines_of(const std::string& text) {
  Strings lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

template <class T>
std::vector<T> sorted(std::vector<T> items) {
  std::sort(items.begin(), items.end());
  return items;
}

// Clang warns about libstdc++ 12's `std::stable_sort`.
template <class Iterator, class Less>
void sort_stably(Iterator first, Iterator last, Less less) {
  std::list<std::iter_value_t<Iterator>> items(first, last);
  items.sort(less);
  std::move(items.begin(), items.end(), first);
}

inline Strings names_in(const std::string& folder) {
  Strings names;
  for (const auto& entry : std::filesystem::directory_iterator(native(folder))) {
    names.push_back(text_of(entry.path().filename()));
  }
  return sorted(names);
}

// "k,v", and then rows whose key is their number modulo `keys` and whose value is their number.
inline std::string numbered_rows(int rows, int keys, std::size_t padding = 0) {
  std::string text = "k,v\n";
  for (int row = 0; row < rows; ++row) {
    text +=
        std::to_string(row % keys) + ',' + std::to_string(row) + std::string(padding, '.') + '\n';
  }
  return text;
}

struct Ran {
  int status;
  std::string out;
  std::string err;
};

class Folder {
 public:
  Folder() {
    do {
      path_ = text_of(std::filesystem::temp_directory_path() / "mrjoin-test-") +
              std::to_string(std::random_device()());
    } while (!std::filesystem::create_directory(native(path_)));
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(native(path_), ignored);
  }

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + '/' + name; }
  Strings names() const { return names_in(path_); }
  std::string read(const std::string& name) const { return read_file(*this / name); }

  // Returns its path.
  std::string write(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories(native(*this / name).parent_path());
    std::ofstream(native(*this / name), std::ios::binary) << content;
    return *this / name;
  }

  // Runs a script in this folder.
  Ran shell(const std::string& script) const {
    const Folder logs;
    const std::string command = "cd " + path_ + " && bash " + logs.write("script", script) +
                                " </dev/null >" + logs / "out" + " 2>" + logs / "err";
    return {run_command(command), logs.read("out"), logs.read("err")};
  }

 private:
  std::string path_;
};

}  // namespace test
