// `Converter`: converts text from a named encoding to UTF-8.
#pragma once

#ifdef _WIN32
#include "mrjoin/platform/windows/converter.hpp"
#else
#include "mrjoin/platform/posix/converter.hpp"
#endif
