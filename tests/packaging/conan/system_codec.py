"""Stands in for a codec's package with the system's library, so that the test needs no remote."""

from conan import ConanFile

LIBRARIES = {"zlib": ["z"], "brotli": ["brotlienc", "brotlidec"]}


class SystemCodec(ConanFile):
    package_type = "static-library"

    def package_info(self) -> None:
        self.cpp_info.includedirs = self.cpp_info.libdirs = []
        self.cpp_info.system_libs = LIBRARIES.get(self.name, [self.name])
