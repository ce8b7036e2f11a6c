"""Shows that each rule of check_layers.py can fail, and that it lets the lookalikes pass."""

import unittest

import check_layers

LIBRARY = {
    "core/base.hpp": "namespace mrjoin::detail { template <class T> class Hidden {}; }",
    "join/state.hpp": "namespace mrjoin { class [[nodiscard]] State final { struct Part {}; }; }",
    "io/file.hpp": '#include "mrjoin/io/file-inl.hpp"',
    "io/file-inl.hpp": "",
    "implementation.hpp": '#include "mrjoin/io/file-inl.hpp"\n#include "mrjoin/cluster/a.hpp"',
}

BREACHES = {
    "includes_go_down": [
        ("core/a.hpp", '#include "mrjoin/io/file.hpp"'),
        ("core/a.hpp", '#include "../io/file.hpp"'),
        ("config.hpp", "#include <mrjoin/platform/a.hpp>"),
        ("plan/a.hpp", '#include "mrjoin/join.hpp"'),
        ("join.hpp", '#include "mrjoin/compression/zlib.hpp"'),
        ("compression/a.hpp", '#include "mrjoin/engine/a.hpp"'),
        ("stray/a.hpp", ""),
    ],
    "declarations_go_down": [
        ("io/a.hpp", "class State;"),
        ("io/a.hpp", "class A { friend class State; };"),
        ("io/a.hpp", "namespace detail { class A { friend mrjoin::State; }; }"),
    ],
    "only_platform_calls_the_system": [
        ("io/a.hpp", "int f() { return ::close(1'000); }"),
        ("io/a.hpp", "void f() { (void)::close(1); }"),
        ("io/a.hpp", "std::jthread worker;"),
        ("io/a.hpp", "#ifdef _WIN32"),
        ("io/a.hpp", "__int128_t a = 0;"),
        ("io/a.hpp", "int a = errno;"),
        ("io/a.hpp", "std::ifstream file;"),
        ("io/a.hpp", "void f() { std::remove(path.c_str()); }"),
        ("cluster/a.hpp", 'void f() { fputs("", stderr); }'),
        ("io/a.hpp", "#include <sys/stat.h>"),
        ("io/a.hpp", "int a = ::inflate(b);"),
        ("compression/a.hpp", "int a = ::read(b);"),
        ("compression/a.hpp", "#include <unistd.h>"),
    ],
    "only_cluster_knows_clusters": [
        ("core/a.hpp", "bool is_remote;"),
        ("core/a.hpp", 'auto a = "// on YARN";'),
    ],
    "options_are_spelled_once": [
        ("table/a.hpp", 'auto a = "try --trim";'),
        ("cluster/task/a.hpp", 'auto a = R"(" --memory)";'),
    ],
    "public_classes_have_public_bases": [
        ("io/a.hpp", "class A final : public B<(1 > 0), int>, private detail::Hidden<A> {};"),
        ("io/a.hpp", "using namespace detail; struct A : Hidden<A> {};"),
        ("io/a.hpp", "namespace detail { void f() {} } struct A<int> : detail::Hidden<int> {};"),
    ],
}

LOOKALIKES = [
    ("cluster/driver/a.hpp", '#include "mrjoin/join.hpp"\nclass Remote;'),
    ("core/a.hpp", '// #include "mrjoin/io/file.hpp"\n/* ::read(remote, "--trim") */'),
    ("core/a.hpp", "struct Part; namespace detail { class State; }"),
    ("table/a.hpp", "class State;"),
    ("platform/a.hpp", "#include <unistd.h>\nint a = ::close(1);"),
    ("compression/a.hpp", "#include <zlib.h>\nint a = ::inflate(b);"),
    ("io/a.hpp", "auto a = ::operator new(B<int>::size(), C::f(O_RDONLY));"),
    ("io/a.hpp", 'auto a = std::remove(b.begin(), b.end(), "::read(");'),
    ("io/a.hpp", """char a = '"'; int b = --count; auto c = "-----";"""),
    ("cluster/flags.hpp", 'auto a = "--runner";'),
    ("cluster/submit/a.hpp", 'auto a = "--master";'),
    ("core/messages/option_names.hpp", 'auto a = "--trim";'),
    ("io/a.hpp", "namespace detail { struct A : Hidden<A> {}; } struct B : C<detail::A> {};"),
    ("io/a.hpp", "struct detail::A<int> : detail::Hidden<int> {};"),
]


def breaches_with(path: str, code: str) -> list[str]:
    return check_layers.breaches(LIBRARY | {path: f"namespace mrjoin {{\n{code}\n}}"})


class Rules(unittest.TestCase):
    def test_breaches(self) -> None:
        for rule, cases in BREACHES.items():
            for path, code in cases:
                with self.subTest(path=path, code=code):
                    (breach,) = breaches_with(path, code)
                    self.assertRegex(breach, rf"/{path}:{2 if code else 1}: .*\[{rule}\]$")

    def test_a_twin_that_is_left_out(self) -> None:
        for path in ("io/file.hpp", "implementation.hpp"):
            (breach,) = breaches_with(path, "")
            self.assertIn(f"io/file-inl.hpp:1: is not included by {path}", breach)

    def test_lookalikes(self) -> None:
        for path, code in LOOKALIKES:
            with self.subTest(path=path, code=code):
                self.assertEqual(breaches_with(path, code), [])


if __name__ == "__main__":
    unittest.main()
