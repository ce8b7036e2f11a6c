// What a command needs: its arguments, its terminal, and a clean Ctrl-C.
#pragma once

#ifdef _WIN32
#include "mrjoin/platform/windows/terminal.hpp"
#else
#include "mrjoin/platform/posix/terminal.hpp"
#endif
