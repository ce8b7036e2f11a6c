"""The Conan recipe. From a checkout: conan create tests/packaging/conan"""

import re
from pathlib import Path
from typing import ClassVar

from conan import ConanFile
from conan.tools.build import check_min_cppstd
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout
from conan.tools.files import copy

# Each codec's package, and the versions that serve.
CODECS = {
    "snappy": "[>=1.1 <2]",
    "zstd": "[>=1.5 <2]",
    "zlib": "[>=1.2 <2]",
    "lz4": "[>=1.9 <2]",
    "brotli": "[>=1.0 <2]",
}
SWITCHES = ("compiled", *(f"with_{codec}" for codec in CODECS))


class Mrjoin(ConanFile):
    name = "mrjoin"
    description = "Joins of data too big for memory, the MapReduce way"
    license = "MIT"
    settings = ("os", "arch", "compiler", "build_type")
    options: ClassVar = {switch: [True, False] for switch in SWITCHES}
    default_options: ClassVar = dict.fromkeys(SWITCHES, False)

    def checkout(self) -> Path:
        return Path(self.recipe_folder).parents[2]

    def codecs(self) -> list[str]:
        return [codec for codec in CODECS if self.options.get_safe(f"with_{codec}")]

    def set_version(self) -> None:
        header = (self.checkout() / "include/mrjoin/version.hpp").read_text()
        self.version = ".".join(re.findall(r"#define MRJOIN_VERSION_[A-Z]+ (\d+)", header))

    def export_sources(self) -> None:
        for pattern in ("CMakeLists.txt", "LICENSE", "include/*", "examples/*", "benchmarks/*"):
            copy(self, pattern, self.checkout(), self.export_sources_folder, excludes="build")

    def configure(self) -> None:
        self.package_type = "static-library" if self.options.compiled else "header-library"

    def layout(self) -> None:
        cmake_layout(self)

    # The user's own files compile the codecs' headers, and the engine has none of them.
    def requirements(self) -> None:
        for codec in self.codecs():
            self.requires(f"{codec}/{CODECS[codec]}", transitive_headers=True, transitive_libs=True)

    def package_id(self) -> None:
        if not self.info.options.compiled:
            self.info.clear()

    def validate(self) -> None:
        check_min_cppstd(self, 20)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["MRJOIN_BUILD_COMMAND"] = False
        toolchain.generate()

    def build(self) -> None:
        if self.options.compiled:
            cmake = CMake(self)
            cmake.configure()
            cmake.build(target="mrjoin_engine")

    def package(self) -> None:
        package = Path(self.package_folder)
        copy(self, "include/*", self.source_folder, package)
        copy(self, "LICENSE", self.source_folder, package / "licenses")
        copy(self, "*libmrjoin_engine.a", self.build_folder, package / "lib", keep_path=False)

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.defines = [f"MRJOIN_WITH_{codec.upper()}" for codec in self.codecs()]
        if self.settings.os == "Linux":
            self.cpp_info.system_libs = ["pthread"]
        if self.options.compiled:
            self.cpp_info.defines.append("MRJOIN_COMPILED")
            self.cpp_info.libs = ["mrjoin_engine"]
        else:
            self.cpp_info.libdirs = []
