// The part of the Windows API that mrjoin calls. It is declared here, under names of our own,
// because <windows.h> would fill the user's program with macros. A test compares the two.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace mrjoin::detail::platform::win32 {

using Bool = int;
using Dword = std::uint32_t;
using Handle = void*;
using Text = const wchar_t*;

// NOLINTNEXTLINE(performance-no-int-to-ptr)
inline Handle invalid_handle() { return reinterpret_cast<Handle>(std::intptr_t{-1}); }

// NOLINTBEGIN(performance-enum-size): these are passed as they are

enum Error : Dword {
  file_not_found = 2,
  path_not_found = 3,
  access_denied = 5,
  bad_handle = 6,
  no_more_files = 18,
  sharing_violation = 32,
  end_of_file = 38,
  file_exists = 80,
  broken_pipe = 109,
  disk_full = 112,
  invalid_name = 123,
  already_exists = 183,
  pipe_busy = 231,
  pipe_closing = 232,
  pipe_not_connected = 233,
  not_a_folder = 267,
  aborted = 995,
  io_pending = 997,
};

enum Access : Dword {
  append_access = 0x4,
  delete_access = 0x10000,
  write_access = 0x40000000,
  read_access = 0x80000000,
};

enum Sharing : Dword { share_nothing = 0, share_delete = 4, share_all = 7 };
enum Creation : Dword { create_new = 1, open_existing = 3, open_always = 4 };

enum Flags : Dword {
  hidden_system_attributes = 0x6,
  folder_attribute = 0x10,
  encrypted_attribute = 0x4000,
  may_be_folder = 0x02000000,
  delete_on_close = 0x04000000,
  asynchronous = 0x40000000,
};

enum FileType : Dword { disk_type = 1, pipe_type = 3 };

inline constexpr Dword utf8_page = 65001;

struct Overlapped {
  std::array<std::uintptr_t, 2> internal;
  std::uint64_t offset;
  Handle event;
};

struct SecurityAttributes {
  Dword size;
  void* descriptor;
  Bool is_inherited;
};

struct FileInformation {
  Dword attributes;
  std::array<Dword, 6> times;
  Dword volume;
  Dword size_high;
  Dword size_low;
  Dword links;
  Dword index_high;
  Dword index_low;
};

struct FindData {
  Dword attributes;
  std::array<Dword, 10> details;
  std::array<wchar_t, 260> name;
  std::array<wchar_t, 14> short_name;
};

struct MemoryStatus {
  Dword size;
  Dword load;
  std::uint64_t physical;
  std::array<std::uint64_t, 6> others;
};

struct JobLimits {
  static constexpr int information_class = 9;
  enum Flag : Dword { limits_process = 0x100, limits_job = 0x200 };

  std::array<std::int64_t, 2> times;
  Dword flags;
  std::array<std::uint64_t, 11> others;
  std::size_t process_memory;
  std::size_t job_memory;
  std::array<std::size_t, 2> peaks;
};

// NOLINTEND(performance-enum-size)

Dword last_error() __asm__("GetLastError");
void set_last_error(Dword) __asm__("SetLastError");
Dword format_message(Dword flags, const void*, Dword error, Dword language, wchar_t* to, Dword room,
                     void*) __asm__("FormatMessageW");
Bool close_handle(Handle) __asm__("CloseHandle");
void* local_free(void*) __asm__("LocalFree");

// Text.
int to_wide(Dword page, Dword flags, const char*, int, wchar_t* to,
            int room) __asm__("MultiByteToWideChar");
int from_wide(Dword page, Dword flags, Text, int, char* to, int room, const char*,
              Bool*) __asm__("WideCharToMultiByte");
Bool is_valid_code_page(Dword) __asm__("IsValidCodePage");
int compare_ordinal(Text, int, Text, int, Bool ignores_case) __asm__("CompareStringOrdinal");

// Names.
Dword full_path(Text, Dword room, wchar_t* to, wchar_t**) __asm__("GetFullPathNameW");
Dword final_path(Handle, wchar_t* to, Dword room, Dword flags) __asm__("GetFinalPathNameByHandleW");
Dword temp_path(Dword room, wchar_t* to) __asm__("GetTempPathW");
Handle find_first(Text pattern, FindData*) __asm__("FindFirstFileW");
Bool find_next(Handle, FindData*) __asm__("FindNextFileW");
Bool find_close(Handle) __asm__("FindClose");
Bool create_directory(Text, void*) __asm__("CreateDirectoryW");
Bool remove_directory(Text) __asm__("RemoveDirectoryW");
Bool delete_file(Text) __asm__("DeleteFileW");
Bool move_file(Text from, Text to, Dword flags) __asm__("MoveFileExW");
Bool create_hard_link(Text to, Text from, void*) __asm__("CreateHardLinkW");
unsigned char fill_randomly(void*, Dword size) __asm__("SystemFunction036");  // RtlGenRandom

// Files and pipes.
Handle create_file(Text, Dword access, Dword sharing, SecurityAttributes*, Dword creation,
                   Dword flags, Handle) __asm__("CreateFileW");
Bool read_file(Handle, void*, Dword, Dword* done, Overlapped*) __asm__("ReadFile");
Bool write_file(Handle, const void*, Dword, Dword* done, Overlapped*) __asm__("WriteFile");
Handle create_event(void*, Bool is_manual, Bool is_set, Text) __asm__("CreateEventW");
Bool overlapped_result(Handle, Overlapped*, Dword* done, Bool waits) __asm__("GetOverlappedResult");
Bool flush_file(Handle) __asm__("FlushFileBuffers");
Bool seek(Handle, std::int64_t by, std::int64_t* position, Dword from) __asm__("SetFilePointerEx");
Dword file_type(Handle) __asm__("GetFileType");
Bool file_information(Handle, FileInformation*) __asm__("GetFileInformationByHandle");
Bool set_file_information(Handle, int kind, void*, Dword) __asm__("SetFileInformationByHandle");
Bool read_security(Handle, Dword parts, void* to, Dword room,
                   Dword* size) __asm__("GetKernelObjectSecurity");
Bool peek_pipe(Handle, void*, Dword, Dword*, Dword* available, Dword*) __asm__("PeekNamedPipe");
std::intptr_t handle_of_descriptor(int) __asm__("_get_osfhandle");

// Memory.
void* allocate_pages(void*, std::size_t, Dword kind, Dword protection) __asm__("VirtualAlloc");
Bool free_pages(void*, std::size_t, Dword kind) __asm__("VirtualFree");
Handle create_mapping(Handle, void*, Dword protection, Dword, Dword,
                      Text) __asm__("CreateFileMappingW");
void* map_view(Handle, Dword access, Dword, Dword, std::size_t) __asm__("MapViewOfFile");
Bool unmap_view(const void*) __asm__("UnmapViewOfFile");
Bool memory_status(MemoryStatus*) __asm__("GlobalMemoryStatusEx");
Bool query_job(Handle, int kind, void* to, Dword room, Dword*) __asm__("QueryInformationJobObject");

// Processes and threads.
Handle current_process() __asm__("GetCurrentProcess");
Bool affinity_mask(Handle, std::uintptr_t* own,
                   std::uintptr_t* all) __asm__("GetProcessAffinityMask");
Dword current_thread_id() __asm__("GetCurrentThreadId");
Handle open_thread(Dword access, Bool is_inherited, Dword id) __asm__("OpenThread");
Bool cancel_blocked_io(Handle thread) __asm__("CancelSynchronousIo");
Bool create_timer(Handle* timer, Handle queue, void (*call)(void*, unsigned char), void*,
                  Dword first, Dword period, Dword flags) __asm__("CreateTimerQueueTimer");
Bool delete_timer(Handle queue, Handle timer, Handle event) __asm__("DeleteTimerQueueTimer");
void sleep(Dword milliseconds) __asm__("Sleep");
void exit_process(Dword status) __asm__("ExitProcess");

// The console.
wchar_t* command_line() __asm__("GetCommandLineW");
wchar_t** split_command_line(Text, int* count) __asm__("CommandLineToArgvW");
Bool console_mode(Handle, Dword*) __asm__("GetConsoleMode");
Dword console_page() __asm__("GetConsoleOutputCP");
Bool set_console_page(Dword) __asm__("SetConsoleOutputCP");
Bool set_control_handler(Bool (*handler)(Dword event), Bool adds) __asm__("SetConsoleCtrlHandler");

}  // namespace mrjoin::detail::platform::win32
