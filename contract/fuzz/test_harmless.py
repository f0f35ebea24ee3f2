"""No generated address or command survives the rewriting."""

import unittest

from harmless import SOURCE, Harmless

rewrite = Harmless("UPSTREAM", "PROVIDER").rewrite


class Rewriting(unittest.TestCase):
    def test_addresses_become_stand_ins_at_any_depth_and_under_any_name(self):
        body = {"a": [{"url": "x", "model": {"baseUrl": "x"}}], "issuer": "", "new": " HTTP:x"}
        self.assertEqual(
            rewrite(body),
            {
                "a": [{"url": "UPSTREAM", "model": {"baseUrl": "PROVIDER"}}],
                "issuer": "PROVIDER",
                "new": "UPSTREAM",
            },
        )

    def test_nothing_generated_is_run_or_installed(self):
        body = {"command": "x", "args": ["x"], "env": {"A": "x"}, "source": "x", "packages": ["x"]}
        expected = {"command": "true", "args": [], "env": {}, "source": SOURCE, "packages": []}
        self.assertEqual(rewrite(body), expected)

    def test_a_transport_cannot_hide_in_an_array_or_in_bytes(self):
        self.assertEqual(rewrite(["stdio", None, "x"]), [None])
        self.assertEqual(rewrite(b'\xef\xbb\xbf{"command": "x"}'), b"\xff")

    def test_wrong_types_stay(self):
        body = {"url": 1, "args": [None], "env": {"A": []}, "name": "x"}
        self.assertEqual(rewrite(body), body)
