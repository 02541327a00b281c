"""A wrong type gives one compiler error, which names the argument."""
import re
import subprocess
import unittest

from support import BIN, ROOT

BUILD = BIN.parent


@unittest.skipUnless((BUILD / "CMakeCache.txt").exists(), "the build folder is not here")
class WrongTypes(unittest.TestCase):
    def test_each_wrong_argument_gives_one_error(self):
        wanted = re.findall(r"\); +// (.*)", (ROOT / "test/compile/wrong_types.cpp").read_text())
        done = subprocess.run(["cmake", "--build", BUILD, "--target", "wrong_types"], stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True)
        errors = re.findall(r"(?m)^\S+: error: (.*)", done.stdout)
        self.assertEqual(len(errors), len(wanted), done.stdout)
        for text in wanted:
            self.assertGreaterEqual(sum(text in error for error in errors), wanted.count(text), errors)
        self.assertEqual([error for error in errors if not re.search("static.assert.*minimove:", error)], [])


if __name__ == "__main__":
    unittest.main()
