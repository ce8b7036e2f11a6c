// The local file system, over the calls of Windows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "mrjoin/platform/paths.hpp"
#include "mrjoin/platform/windows/handle.hpp"

namespace mrjoin::detail::platform {

// Repeats a call for about that many milliseconds while its file is busy, as in a virus scan.
std::error_code patiently(auto call, win32::Dword patience = 1000) {
  std::error_code error = call();
  for (win32::Dword waited = 0; waited < patience; waited += waited / 4 + 1) {
    if (error != std::errc::device_or_resource_busy && error != std::errc::permission_denied) break;
    win32::sleep(waited / 4 + 1);
    error = call();
  }
  return error;
}

inline OwnedHandle open_patiently(const std::wstring& path, const Opening& how,
                                  std::error_code& error) {
  OwnedHandle handle;
  std::ignore = patiently([&] {
    handle = open_handle(path, how, error);
    return error == std::errc::device_or_resource_busy ? error : std::error_code();
  });
  return handle;
}

inline std::error_code move_file(const std::wstring& from, const std::wstring& to,
                                 win32::Dword patience = 1000) {
  constexpr win32::Dword may_replace = 1;
  return patiently(
      [&] { return error_of(win32::move_file(from.c_str(), to.c_str(), may_replace)); }, patience);
}

// The handle is asynchronous, since Windows lets only one thread at a time use any other.
class WindowsFile final : public FileHandle {
 public:
  WindowsFile(OwnedHandle handle, std::wstring path)
      : handle_(std::move(handle)), path_(std::move(path)) {}

  std::size_t read(std::uint64_t offset, std::span<char> to, std::error_code& error) override {
    const std::size_t count = transfer(win32::read_file, offset, to, error);
    if (error == error_from(win32::end_of_file)) error.clear();
    return count;
  }

  std::size_t write(std::uint64_t offset, std::string_view bytes, std::error_code& error) override {
    return transfer(win32::write_file, offset, bytes, error);
  }

  // Windows has no files without names. It deletes a marked one when its handle is closed, which
  // happens however the process ends.
  std::error_code mark_for_deletion(bool is_marked) {
    constexpr int disposition = 4;
    return error_of(win32::set_file_information(handle_.get(), disposition, &is_marked, 1));
  }

  std::error_code link(const std::string& path) override {
    std::error_code error = mark_for_deletion(false);
    if (!error) error = move_file(path_, system_path(path));
    if (error) std::ignore = mark_for_deletion(true);
    return error;
  }

  FileInfo info(std::error_code& error) override { return info_of(handle_.get(), error); }
  std::error_code sync() override { return error_of(win32::flush_file(handle_.get())); }
  std::error_code close() override { return close_now(handle_); }

 private:
  std::size_t transfer(auto call, std::uint64_t offset, auto bytes, std::error_code& error) {
    const OwnedHandle event(win32::create_event(nullptr, 1, 0, nullptr));
    win32::Overlapped request{{}, offset, event.get()};
    win32::Dword count = 0;
    const bool has_begun = event && (call(handle_.get(), bytes.data(), transfer_size(bytes.size()),
                                          nullptr, &request) != 0 ||
                                     win32::last_error() == win32::io_pending);
    error = error_of(has_begun ? win32::overlapped_result(handle_.get(), &request, &count, 1) : 0);
    return count;
  }

  OwnedHandle handle_;
  std::wstring path_;
};

class LocalFiles final : public FileSystem {
 public:
  FileInfo info(const std::string& path, std::error_code& error) override {
    const std::wstring full = system_path(path);
    if (full.starts_with(device_prefix)) {  // to open a named pipe would use up a connection
      error.clear();
      return info_of_stream(compare_names(full.substr(0, pipe_prefix.size()), pipe_prefix) == 0,
                            std::hash<std::wstring>()(full));
    }
    const OwnedHandle file = open_handle(full, {.flags = win32::may_be_folder}, error);
    return error ? FileInfo() : info_of(file.get(), error);
  }

  [[gnu::cold]] std::vector<std::string> list(const std::string& folder,
                                              std::error_code& error) override {
    std::vector<std::string> names;
    win32::FindData entry{};
    const win32::Handle first =
        win32::find_first(system_path(path_in(folder, "*")).c_str(), &entry);
    const std::unique_ptr<void, win32::Bool (*)(void*)> search(
        first == win32::invalid_handle() ? nullptr : first, win32::find_close);
    for (bool has_entry = search != nullptr; has_entry;
         has_entry = win32::find_next(first, &entry) != 0) {
      const std::wstring_view name = entry.name.data();
      // Windows keeps files of its own in users' folders, such as desktop.ini.
      const bool is_own = (~entry.attributes & win32::hidden_system_attributes) == 0;
      if (!is_own && name != L"." && name != L"..") names.push_back(to_utf8(name));
    }
    // The root of an empty drive has no first entry.
    const win32::Dword end = win32::last_error();
    error = end == (search ? win32::no_more_files : win32::file_not_found) ? std::error_code()
                                                                           : error_from(end);
    return names;
  }

  [[gnu::cold]] std::unique_ptr<FileHandle> open(const std::string& path, OpenMode mode,
                                                 std::error_code& error) override {
    if (mode == OpenMode::scratch) {
      // The flag holds from the file's first moment. An output cannot have it, since it cannot be
      // cleared.
      return create(path, {.sharing = win32::share_nothing, .flags = win32::delete_on_close},
                    error);
    }
    if (mode == OpenMode::replacement) return create_replacement(path, error);
    return open_file(path,
                     mode == OpenMode::read
                         ? Opening{win32::read_access}
                         : Opening{.access = win32::write_access, .creation = win32::open_always},
                     error);
  }

  std::error_code make_folder(const std::string& path) override {
    return error_of(win32::create_directory(system_path(path).c_str(), nullptr));
  }

  std::error_code remove(const std::string& path) override {
    const std::wstring full = system_path(path);
    return error_of(win32::delete_file(full.c_str()) != 0 ? 1
                                                          : win32::remove_directory(full.c_str()));
  }

  std::error_code rename(const std::string& from, const std::string& to) override {
    // A folder cannot move while any file in it is open, and a scanner may just have begun on them.
    std::error_code error;
    const win32::Dword patience = info(from, error).kind == FileInfo::folder ? 30'000 : 1000;
    error = move_file(system_path(from), system_path(to), patience);
    // A move only says that access is denied, even if the cause is that the earlier file is open.
    std::error_code obstacle;
    if (error) open_handle(system_path(to), to_replace, obstacle);
    return obstacle == std::errc::device_or_resource_busy ? obstacle : error;
  }

  std::error_code link(const std::string& from, const std::string& to) override {
    return error_of(
        win32::create_hard_link(system_path(to).c_str(), system_path(from).c_str(), nullptr));
  }

  std::error_code sync_folder(const std::string& folder) override {
    std::error_code error;
    const OwnedHandle handle = open_handle(
        system_path(folder), {.access = win32::write_access, .flags = win32::may_be_folder}, error);
    return error ? error : error_of(win32::flush_file(handle.get()));
  }

  // Any name that is not its file's own counts as a link to that: a symbolic link, a junction, a
  // short name, or another letter case.
  std::string link_target(const std::string& path) override {
    const std::string real = resolved(path);
    return real == path_in(real_path(folder_of(path)), last_name_in(path)) || real == path ? ""
                                                                                           : real;
  }

  std::string real_path(const std::string& path) override {
    const std::string real = resolved(path);
    return real.empty() ? path : real;
  }

 private:
  static constexpr std::wstring_view device_prefix = LR"(\\.\)";
  static constexpr std::wstring_view pipe_prefix = LR"(\\.\pipe\)";
  // This fails whenever a replacement would: if the file is open, mapped or protected.
  static constexpr Opening to_replace{win32::write_access | win32::delete_access,
                                      win32::share_nothing};

  // Returns an empty string for a device, and if nothing is at the path.
  static std::string resolved(const std::string& path) {
    const std::wstring full = system_path(path);
    if (full.starts_with(device_prefix)) return {};
    std::error_code error;
    const OwnedHandle file = open_handle(full, {.flags = win32::may_be_folder}, error);
    if (error) return {};
    return path_from_system(filled_text([&](wchar_t* to, win32::Dword room) {
      return win32::final_path(file.get(), to, room, 0);
    }));
  }

  static std::unique_ptr<WindowsFile> open_file(const std::string& path, Opening how,
                                                std::error_code& error) {
    how.flags |= win32::asynchronous;
    std::wstring full = system_path(path);
    OwnedHandle handle = open_patiently(full, how, error);
    return error ? nullptr : std::make_unique<WindowsFile>(std::move(handle), std::move(full));
  }

  // Creates a file in `folder` that vanishes with its handle.
  static std::unique_ptr<WindowsFile> create(const std::string& folder, Opening how,
                                             std::error_code& error) {
    how.access = win32::read_access | win32::write_access | win32::delete_access;
    how.creation = win32::create_new;
    std::unique_ptr<WindowsFile> file = open_file(path_in(folder, hidden_name()), how, error);
    if (file) error = file->mark_for_deletion(true);
    return error ? nullptr : std::move(file);
  }

  // Creates the file that will replace `path`, with the same access list and encryption from the
  // start. It refuses now what the final rename would refuse after all the work.
  static std::unique_ptr<WindowsFile> create_replacement(const std::string& path,
                                                         std::error_code& error) {
    const OwnedHandle earlier = open_patiently(system_path(path), to_replace, error);
    if (error && error != error_from(win32::file_not_found)) return nullptr;
    Opening how{.sharing = win32::share_delete};        // which a rename needs
    std::vector<char> security(std::size_t{1} << 17U);  // more than a list can hold
    if (earlier) {
      constexpr win32::Dword access_list = 4;
      win32::Dword size = transfer_size(security.size());
      // This fails on a file system that has no access lists.
      if (win32::read_security(earlier.get(), access_list, security.data(), size, &size) != 0) {
        how.security = security.data();
      }
      win32::FileInformation file{};
      win32::file_information(earlier.get(), &file);
      how.flags = file.attributes & win32::encrypted_attribute;
    }
    return create(folder_of(path), how, error);
  }
};

}  // namespace mrjoin::detail::platform
