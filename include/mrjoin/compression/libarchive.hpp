// Reads zip, bzip2 and xz with libarchive. Link with -larchive.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>
#include "mrjoin/platform/hide_macros.hpp"

#include "mrjoin/compression/zip_directory.hpp"
#include "mrjoin/core/messages/error.hpp"
#include "mrjoin/core/run/compression.hpp"
#include "mrjoin/io/folders/archive_file_system.hpp"
#include "mrjoin/io/folders/whole_table.hpp"
#include "mrjoin/platform/converter.hpp"

namespace mrjoin {
namespace detail {

// Throws if a member's name shows that the zip is a spreadsheet or another document.
inline void refuse_if_document(std::string_view member, const std::string& file) {
  if (member == "[Content_Types].xml" || member == "mimetype" || member == "_rels/.rels" ||
      member.starts_with("docProps/") || member.starts_with("xl/")) {
    throw InputError(file, 0,
                     "this is not text, but an Excel workbook or another document; save it as CSV");
  }
}

// A libarchive reader, and the bytes that it reads. Exceptions do not pass through the library.
class ArchiveHandle {
 public:
  ArchiveHandle(std::string file, std::string_view format)
      : file_(std::move(file)), format_(format) {
    if (!archive_) throw std::bad_alloc();
  }
  ArchiveHandle(const ArchiveHandle&) = delete;
  ArchiveHandle& operator=(const ArchiveHandle&) = delete;

  void support(int (*what)(archive*)) const {
    if (what(archive_.get()) == ARCHIVE_OK) return;
    throw InputError(file_, 0, message("this libarchive was built without ", format_));
  }

  // Starts to read the archive sequentially, from `offset` on.
  void open(ReadAt read, std::uint64_t offset = 0) {
    read_ = std::move(read);
    offset_ = offset;
    archive_read_set_read_callback(archive_.get(), read_block);
    archive_read_set_callback_data(archive_.get(), this);
    if (archive_read_open1(archive_.get()) != ARCHIVE_OK) fail();
  }

  // Returns null at the end of the archive.
  archive_entry* next_entry() {
    const platform::Utf8Locale for_names;
    archive_entry* entry = nullptr;
    const int result = archive_read_next_header(archive_.get(), &entry);
    if (result == ARCHIVE_EOF) return nullptr;
    if (result < ARCHIVE_WARN) fail();
    return entry;
  }

  // Returns the next entry that is not a folder or a hidden file, such as `__MACOSX/._a.csv`.
  archive_entry* next_data_entry() {
    while (archive_entry* const entry = next_entry()) {
      const char* const name = archive_entry_pathname(entry);
      const std::string_view path = name != nullptr ? name : "";
      refuse_if_document(path, file_);
      if (archive_entry_filetype(entry) == AE_IFREG && !is_hidden_path(path)) return entry;
    }
    return nullptr;
  }

  // Reads from the current entry.
  std::size_t read(std::span<char> to) {
    const la_ssize_t count = archive_read_data(archive_.get(), to.data(), to.size());
    if (count < 0) fail();
    return static_cast<std::size_t>(count);
  }

  // Throws if anything but zero padding follows the data that libarchive has used. It mistakes a
  // damaged stream after a valid one for the end of the file.
  void require_all_used() {
    const auto used = static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), -1));
    while (content_end_ <= used && next_block() > 0) {
    }
    if (content_end_ > used) fail();
  }

 private:
  static bool is_hidden_path(std::string_view path) {
    for (std::size_t slash = 0; (slash = path.find('/')) != path.npos;
         path.remove_prefix(slash + 1)) {
      const std::string_view folder = path.substr(0, slash);
      if (folder != "." && folder != ".." && is_hidden(folder, true)) return true;
    }
    return is_hidden(path, false);
  }

  [[noreturn]] void fail() const {
    if (failure_) std::rethrow_exception(failure_);
    const char* const cause = archive_error_string(archive_.get());
    throw InputError(file_, 0,
                     message("its ", format_, " data cannot be read: ",
                             cause != nullptr ? printable(cause) : "it is cut short or damaged"));
  }

  // Returns the size of the block read. Blocks start small, as a zip may have many tiny members.
  std::size_t next_block() {
    block_size_ = std::min(2 * block_size_, block_.size());
    const std::size_t count = read_(offset_, {block_.data(), block_size_});
    const std::size_t last = std::string_view(block_.data(), count).find_last_not_of('\0');
    if (last != std::string_view::npos) content_end_ = offset_ + last + 1;
    offset_ += count;
    return count;
  }

  static la_ssize_t read_block(archive* /*archive*/, void* data, const void** block) noexcept {
    auto& self = *static_cast<ArchiveHandle*>(data);
    try {
      *block = self.block_.data();
      return static_cast<la_ssize_t>(self.next_block());
    } catch (...) {
      self.failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  std::string file_;
  std::string_view format_;
  ReadAt read_;
  std::uint64_t offset_ = 0;
  std::uint64_t content_end_ = 0;  // the offset after the last non-zero byte so far
  std::size_t block_size_ = 2 * kib;
  Buffer block_{32 * kib};
  std::exception_ptr failure_;

  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

// Unpacks a sequential stream: a bzip2 or xz file, or a zip of one file that comes from a pipe.
class ArchiveStream final : public ByteStream {
 public:
  // `filter` is null for a zip.
  ArchiveStream(ByteStreamPtr packed, const std::string& file, std::string_view format,
                int (*filter)(archive*))
      : packed_(std::move(packed)), file_(file), is_zip_(filter == nullptr), handle_(file, format) {
    handle_.support(is_zip_ ? archive_read_support_format_zip_streamable : filter);
    if (!is_zip_) {
      handle_.support(archive_read_support_format_raw);
      handle_.support(archive_read_support_format_empty);
    }
    handle_.open(
        [this](std::uint64_t /*offset*/, std::span<char> to) { return packed_->read(to); });
    has_ended_ = (is_zip_ ? handle_.next_data_entry() : handle_.next_entry()) == nullptr;
    if (has_ended_ && !is_zip_) handle_.require_all_used();
  }

  std::size_t read(std::span<char> to) override {
    if (has_ended_) return 0;
    const std::size_t count = handle_.read(to);
    has_ended_ = count == 0;
    if (has_ended_ && !is_zip_) handle_.require_all_used();
    if (has_ended_ && is_zip_ && handle_.next_data_entry() != nullptr) {
      throw InputError(file_, 0,
                       "a zip of several files can be read only on this machine, from a file whose "
                       "name ends in .zip");
    }
    return count;
  }

 private:
  ByteStreamPtr packed_;
  std::string file_;
  bool is_zip_;
  ArchiveHandle handle_;
  bool has_ended_ = false;
};

// Unpacks one member of a zip, and checks its size against the directory's.
class ZipMemberStream final : public ByteStream {
 public:
  ZipMemberStream(ReadAt read, std::uint64_t offset, std::uint64_t size, const std::string& name)
      : handle_(name, "zip"), name_(name), unread_(size) {
    handle_.support(archive_read_support_format_zip_streamable);
    handle_.open(std::move(read), offset);
    if (handle_.next_entry() == nullptr) disagrees();
  }

  std::size_t read(std::span<char> to) override {
    const std::size_t count = handle_.read(to);
    if (count > unread_ || (count == 0 && unread_ > 0)) disagrees();
    unread_ -= count;
    return count;
  }

 private:
  [[noreturn]] void disagrees() const {
    throw InputError(name_, 0, "its zip data is damaged: the directory gives it another size");
  }

  ArchiveHandle handle_;
  std::string name_;
  std::uint64_t unread_;
};

class ZipArchive final : public Archive {
 public:
  ZipArchive(ReadAt read, std::uint64_t size, std::string file)
      : read_(std::move(read)), size_(size), file_(std::move(file)) {}

  std::unique_ptr<FileSystem> files(const std::string& root) override {
    std::vector<Member> members = ZipDirectory(read_, size_, file_).members();
    for (const Member& member : members) refuse_if_document(member.name, file_);
    return std::make_unique<ArchiveFileSystem>(root, std::move(members));
  }

  ByteStreamPtr open(std::uint64_t offset, std::uint64_t size, const std::string& name) override {
    return std::make_unique<ZipMemberStream>(read_, offset, size, name);
  }

 private:
  ReadAt read_;
  std::uint64_t size_;
  std::string file_;
};

inline std::shared_ptr<Archive> open_zip(ReadAt read, std::uint64_t size, const std::string& file) {
  std::string mark(4, '\0');
  if (size < mark.size() || read(0, mark) < mark.size() ||
      (mark != "PK\x03\x04" && mark != "PK\x05\x06")) {
    return nullptr;
  }
  return std::make_shared<ZipArchive>(std::move(read), size, file);
}

inline constexpr CompressionFormat zip_format{
    "zip", nullptr,
    [](ByteStreamPtr packed, const std::string& file) -> ByteStreamPtr {
      return std::make_unique<ArchiveStream>(std::move(packed), file, "zip", nullptr);
    },
    open_zip};
inline constexpr CompressionFormat bzip2_format{
    "bzip2", nullptr, [](ByteStreamPtr packed, const std::string& file) -> ByteStreamPtr {
      return std::make_unique<ArchiveStream>(std::move(packed), file, "bzip2",
                                             archive_read_support_filter_bzip2);
    }};
inline constexpr CompressionFormat xz_format{
    "xz", nullptr, [](ByteStreamPtr packed, const std::string& file) -> ByteStreamPtr {
      return std::make_unique<ArchiveStream>(std::move(packed), file, "xz",
                                             archive_read_support_filter_xz);
    }};

}  // namespace detail

// A zip's files are the parts of an input.
inline constexpr Compression zip = &detail::zip_format;
inline constexpr Compression bzip2 = &detail::bzip2_format;
inline constexpr Compression xz = &detail::xz_format;

}  // namespace mrjoin

#include "mrjoin/platform/restore_macros.hpp"
