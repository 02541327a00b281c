"""The packages, and a separate project that uses the library."""
import os
import shutil
import tarfile
import unittest

from support import BIN, ROOT, DriverTest

BUILD = BIN.parent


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

    def consume(self, *settings):
        compiler = os.environ.get("MINIMOVE_CXX", "c++")
        self.call(["cmake", "-S", ROOT / "test/consumer", "-B", "consumer", "-G", cached("CMAKE_GENERATOR"),
                   f"-DCMAKE_CXX_COMPILER={compiler}", *settings])
        self.call(["cmake", "--build", "consumer"])
        self.assertEqual(self.call(["consumer/consumer"]).splitlines().count("as documented"), 10)
        self.assertNotIn("WRONG", self.stdout)

    def test_the_binary_package_runs_and_links_from_anywhere(self):
        prefix = self.unpack("CPackConfig.cmake")
        self.call([prefix / "bin/minimove", "run", prefix / "share/minimove/inputs/quick.yaml", "--json", "out.json",
                   "--set", "iters=1", "--set", "variant=tuned"], env={"MINIMOVE_CACHE": "/nonexistent"})
        self.assertEqual(self.statuses(self.read()), ["passed"] * 6)
        self.call([prefix / "bin/minimove-report", "out.json"])
        self.consume(f"-DCMAKE_PREFIX_PATH={prefix}")

    def test_the_source_archive_works_as_a_subdirectory_without_the_drivers_dependencies(self):
        source = self.unpack("CPackSourceConfig.cmake")
        self.assertEqual([name for name in (".git", "build") if (source / name).exists()], [])
        self.assertRegex((source / "REVISION").read_text(), r"^(\w{40}|unknown)\n(true|false)\n$")
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON"
                  for name in ("yaml-cpp", "CLI11", "fmt", "nlohmann_json", "GTest")]
        self.consume(f"-DMINIMOVE_SOURCE={source}", f"-DKokkos_DIR={cached('Kokkos_DIR')}", "-DCMAKE_UNITY_BUILD=ON", *hidden)


if __name__ == "__main__":
    unittest.main()
