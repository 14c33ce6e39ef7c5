"""Opens report.html in headless Chromium, and asks the browser what it shows."""

import html
import json
import os
import re
import subprocess
import unittest

from harness import ProgramTest
from made_up import HOSTILE, check, device, write_folder

PROBE = """<script id="probe">
const all = query => [...document.querySelectorAll(query)];
const drawn = query => all(query).filter(e => e.getBoundingClientRect().height > 0).length;
document.body.dataset.seen = JSON.stringify({
  title: document.title,
  verdict: document.querySelector("h1").innerText,
  text: document.body.innerText,
  sections: all("section").map(e => e.id),
  elements: all("*").length,
  foreign: all("script:not(#probe), link, img, iframe, [src]").length,
  fetched: performance.getEntriesByType("resource").length,
  overflows: document.documentElement.scrollWidth > innerWidth,
  bars: drawn(".plots rect"),
  maps: all(".map .wrong").map(e => e.getBBox()).map(b => [b.x, b.y, b.width, b.height]),
});
</script></body>"""


class Page(ProgramTest):
    def look(self, checks, status, width=1200, **fields):
        write_folder(self.dir / "run", checks, **fields)
        self.opcert("report", "run", "--out", "out", status=status)
        page = (self.dir / "out/report.html").read_text(encoding="utf-8")
        (self.dir / "probed.html").write_text(page.replace("</body>", PROBE), encoding="utf-8")
        browser = [
            os.environ.get("CHROMIUM", "chromium"),
            "--headless",
            "--no-sandbox",  # CI runs as root
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            f"--user-data-dir={self.dir / 'profile'}",
            f"--window-size={width},900",
            "--dump-dom",
            (self.dir / "probed.html").as_uri(),
        ]
        dom = subprocess.run(
            browser, capture_output=True, text=True, timeout=300, check=True
        ).stdout
        seen = json.loads(html.unescape(re.search('data-seen="([^"]*)"', dom)[1]))
        self.assertEqual((seen["foreign"], seen["fetched"], seen["overflows"]), (0, 0, False))
        return seen

    def test_a_large_passing_run_is_a_small_certificate(self):
        checks = (check(i, budget_used=i % 11 / 10) for i in range(1, 50001))
        seen = self.look(checks, 0)
        self.assertEqual(seen["verdict"], "Certified")
        self.assertIn("50,000 checks passed", seen["text"])
        self.assertEqual(
            seen["sections"], "run certificate matrix budget coverage skips command".split()
        )
        self.assertEqual(seen["bars"], 11)
        self.assertLess(seen["elements"], 1000)

    def test_a_failing_run_shows_where_and_keeps_hostile_text_as_text(self):
        picture = {"width": 8, "rows": ["0", "c0"]}
        checks = [
            check(1, "fail", HOSTILE, cause="wrong value", budget_used=3.0, map=picture),
            check(2, "error", HOSTILE, cause=HOSTILE, reason=f"log: {HOSTILE}\n" + "x" * 5000),
            check(3, "skip", HOSTILE, reason=f"skip: {HOSTILE}"),
        ]
        devices = [device(HOSTILE, driver_version=HOSTILE)]
        seen = self.look(checks, 1, width=500, devices=devices, build_options=HOSTILE)
        self.assertEqual((seen["title"], seen["verdict"]), ("opcert: Failed", "Failed"))
        self.assertNotIn("certified", seen["text"].lower())
        for start in "2 findings", "opcert run 'convert src=2x8 seed=1' --device":
            self.assertIn(start, seen["text"])
        for start in "failure on ", "log: ", "skip: ", "Test ":
            self.assertIn(start + HOSTILE.split("\x1b")[0], seen["text"])
        self.assertEqual(seen["maps"], [[6, 1, 2, 1]])


if __name__ == "__main__":
    unittest.main()
