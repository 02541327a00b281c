"""The packages, and a separate project that uses the library."""
import os
import re
import shutil
import tarfile
import unittest

from support import BIN, ROOT, DriverTest

BUILD = BIN.parent
PROGRAMS = re.findall(r"```cpp\n([^`]*)```\s*```text\n([^`]*)```", (ROOT / "docs/library.md").read_text())


def cached(name):
    lines = (BUILD / "CMakeCache.txt").read_text().splitlines()
    return next((line.split("=", 1)[1] for line in lines if line.startswith(name + ":")), "")


@unittest.skipUnless((BUILD / "CPackConfig.cmake").exists(), "the build folder is not here")
class Install(DriverTest):
    def unpack(self, config):
        self.call(["cpack", "--config", BUILD / config, "-B", "packages"])
        archive, = (self.folder / "packages").glob("*.tar.gz")
        with tarfile.open(archive) as contents:
            contents.extractall(self.folder / "unpacked")
        shutil.rmtree(self.folder / "packages")
        top, = (self.folder / "unpacked").iterdir()
        return top.rename(self.folder / "moved here")

    def build(self, source, folder, *settings):
        compiler = os.environ.get("MINIMOVE_CXX", "c++")
        self.call(["cmake", "-S", source, "-B", folder, "-G", cached("CMAKE_GENERATOR"), f"-DCMAKE_CXX_COMPILER={compiler}", *settings])
        self.call(["cmake", "--build", folder])

    def consume(self, *settings):
        self.build(ROOT / "test/consumer", "consumer", *settings)
        for number, (_, output) in enumerate(PROGRAMS, 1):
            self.call([f"consumer/program_{number}"])
            self.assertEqual(self.stdout, output)

    def test_the_page_starts_with_the_first_example_and_shows_what_each_program_prints(self):
        self.assertEqual(PROGRAMS[0], ((ROOT / "examples/first_product.cpp").read_text(), "y = 21, 30\n"))
        self.assertEqual(len(PROGRAMS), sum(page.read_text().count("```cpp") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]))

    def test_the_binary_package_runs_and_links_from_anywhere(self):
        prefix = self.unpack("CPackConfig.cmake")
        self.call([prefix / "bin/minimove", "run", prefix / "share/minimove/inputs/quick.yaml", "--json", "out.json",
                   "--set", "iters=1", "--set", "variant=tuned"], env={"MINIMOVE_CACHE": "/nonexistent"})
        self.assertEqual(self.statuses(self.read()), ["passed"] * 6)
        self.call([prefix / "bin/minimove-report", "out.json"])
        self.assertIn(f"minimove run {prefix.resolve()}/share/minimove/inputs/quick.yaml\n", self.call([prefix / "bin/minimove", "--help"]))
        self.consume(f"-DCMAKE_PREFIX_PATH={prefix}")
        self.build(prefix / "share/minimove/examples", "examples", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertIn("y = 21, 30", self.call(["examples/first_product"]))
        self.assertEqual(self.call(["examples/conjugate_gradient"]).count("x is right"), 2)

    def test_the_source_archive_works_as_a_subdirectory_without_the_drivers_dependencies(self):
        source = self.unpack("CPackSourceConfig.cmake")
        self.assertEqual([name for name in (".git", "build") if (source / name).exists()], [])
        self.assertRegex((source / "REVISION").read_text(), r"^(\w{40}|unknown)\n(true|false)\n$")
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
                  for name in ("yaml-cpp", "CLI11", "fmt", "nlohmann_json", "GTest")]
        self.consume(f"-DMINIMOVE_SOURCE={source}", f"-DKokkos_DIR={cached('Kokkos_DIR')}", "-DCMAKE_UNITY_BUILD=ON", *hidden)


if __name__ == "__main__":
    unittest.main()
