"""The check of the layers passes on the sources, and fails on each kind of wrong include."""
import unittest

from support import ROOT, DriverTest

CHECK = ROOT / "scripts/check-layers"


class Layers(DriverTest):
    def test_the_sources_keep_to_their_layers(self):
        self.assertEqual(self.call([CHECK]), "")

    def test_each_wrong_include_is_named(self):
        for source, included, cause in (
                ("common/model/a.cpp", "common/deck/keys.hpp", "only the folders before it"),
                ("common/results/a.cpp", "judge/rules/verdict.hpp", "only the folders before it"),
                ("judge/main.cpp", "bench/problem/values.hpp", "only the folders before it"),
                ("bench/reference/a.cpp", "bench/device/array.hpp", "only the folders before it"),
                ("common/model/a.cpp", "../deck/keys.hpp", "its path from src/"),
                ("common/support/a.cpp", "Kokkos_Core.hpp", "use Kokkos and the library"),
                ("judge/rules/a.cpp", "minimove/core/variant.hpp", "use Kokkos and the library"),
                ("bench/run/a.cpp", "Kokkos_Core.hpp", "use Kokkos and the library"),
                ("bench/reference/a.cpp", "minimove/hyb/matrix.hpp", "use Kokkos and the library"),
                ("common/model/a.cpp", "mpi.h", "only bench/ uses MPI"),
                ("judge/runs/a.cpp", "mpi.h", "only bench/ uses MPI"),
                ("bench/misc/a.cpp", "string", "not one of the layers"),
                ("bench/device/a.cpp", "minimove/core/tuned/tuning.hpp", "a vendor can patch"),
                ("minimove/swap/baseline.cpp", "minimove/swap/tuned/kernels.hpp", "a vendor can patch"),
                ("minimove/core/a.cpp", "minimove/swap/swap.hpp", "only itself and core/"),
                ("minimove/hyb/a.cpp", "minimove/minimove.hpp", "only itself and core/"),
                ("minimove/swap/a.cpp", "common/support/text.hpp", "only Kokkos"),
                ("minimove/swap/a.cpp", "fmt/format.h", "only Kokkos")):
            with self.subTest(source=source, included=included):
                path = self.write("src/" + source, f'\n#include "{included}"\n')
                printed = self.call([CHECK, "src"], status=1)
                path.unlink()
                self.assertIn(f"{source}:2: includes {included}", printed)
                self.assertIn(cause, printed)

    def test_a_header_named_from_beside_its_user_is_seen(self):
        self.write("src/minimove/swap/tuned/kernels.hpp", "")
        self.write("src/minimove/swap/baseline.cpp", '#include "tuned/kernels.hpp"\n')
        self.assertIn("a vendor can patch", self.call([CHECK, "src"], status=1))


if __name__ == "__main__":
    unittest.main()
