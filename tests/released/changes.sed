# Where today's behaviour differs from the release's on purpose. Each has an entry in docs/changelog.md.

# A row that repeats the header is skipped, so the example no longer fails on it.
s|CHECK_THAT(run(folder, "classic_employees employees depts other").err,|run(folder, "classic_employees employees depts other");|
s|Contains("depts:2: column \\"dept_no\\""));|CHECK_THAT(folder.shell("cat other/part*").out, Contains("TSD"));|

# Messages have new wording.
s|is not an ISO 8601|is not a date or a time|
s|wrong way round in 1 right row|wrong way round in 1 row|

# An as-of join may be a full one.
s|, 2, "not a full one"|, 0, "3 rows out"|

# TableJoin has a header of its own.
s|<mrjoin/join.hpp>|<mrjoin/table_join.hpp>|

# Messages name the library's options unless they are asked for flags, and IoError takes no errno.
s|request.options.stop = stop;|& request.options.names_flags = true;|
s|"standard output", errno)|"standard output", std::errc{errno})|
