"""Submit and get the next in a large project, over HTTP, with work ahead of the open queue that can't be handed out.

A twentieth of the solutions wait in a field that nobody has. A hundredth wait for a second review, and the first
reviewer has had them all.
"""

import os
from tempfile import TemporaryDirectory

from benchmarks.databases import large_project
from benchmarks.review_loop import time_each_door
from tests.support.site import Site

SECONDS = 5


if __name__ == "__main__":
    with large_project(__doc__) as large, TemporaryDirectory() as folder:
        from labeling.queues.reweighing import keep_weights_current

        # An earlier run may have been stopped while it derived verdicts again.
        keep_weights_current()
        # Given a server's address at first, it would make a scratch database there.
        served = Site(folder, env={"DATABASE_URL": ""})
        served.env |= {name: os.environ[name] for name in ("DATABASE_URL", "STEPMARK_DATA_DIR")}
        with served:
            time_each_door(served, large.slug, SECONDS, large.solutions.count() // 100)
