"""The check of the layers passes on the sources, and fails on each kind of wrong include."""
import unittest

from support import ROOT, DriverTest

CHECK = ROOT / "scripts/check-layers"


class Layers(DriverTest):
    def test_the_sources_keep_to_their_layers(self):
        self.assertEqual(self.call([CHECK]), "")

    def test_each_wrong_include_is_named(self):
        for source, included, cause in (
                ("driver/model/a.cpp", "driver/deck/keys.hpp", "only the folders before it"),
                ("driver/model/a.cpp", "../deck/keys.hpp", "its path from src/"),
                ("driver/run/a.cpp", "Kokkos_Core.hpp", "only device/ and kernels/"),
                ("driver/run/a.cpp", "driver/kernels/swap/parameters.hpp", "may name it"),
                ("driver/device/a.cpp", "minimove/transfer/transfer.hpp", "may name it"),
                ("driver/device/a.cpp", "minimove/core/tuned/tuning.hpp", "a vendor can patch"),
                ("driver/verdict/a.cpp", "nlohmann/json.hpp", "JSON belongs"),
                ("driver/run/a.cpp", "driver/formats/json.hpp", "JSON belongs"),
                ("driver/misc/a.cpp", "string", "not one of the layers"),
                ("minimove/swap/baseline.cpp", "minimove/swap/tuned/kernels.hpp", "a vendor can patch"),
                ("minimove/core/a.cpp", "minimove/swap/swap.hpp", "only itself and core/"),
                ("minimove/swap/a.cpp", "fmt/format.h", "only Kokkos")):
            with self.subTest(source=source, included=included):
                path = self.write("src/" + source, f'\n#include "{included}"\n')
                printed = self.call([CHECK, "src"], status=1)
                path.unlink()
                self.assertIn(f"{source}:2: includes {included}", printed)
                self.assertIn(cause, printed)


if __name__ == "__main__":
    unittest.main()
