"""pyqtgraph is loaded in turns, which only a fresh process can show."""

import subprocess
import sys

SCRIPT = """
import sys
from PySide6.QtWidgets import QApplication
from spallscope_gui.preloading import after_loading_pyqtgraph
from spallscope_gui.worker import Worker
application, worker = QApplication(["", "-platform", "offscreen"]), Worker()
after_loading_pyqtgraph(worker, worker, application.quit)
print("pyqtgraph" in sys.modules)
worker.cancel_all()  # as opening a project does
application.exec()
worker.shut_down()
widget = sys.modules["pyqtgraph"].PlotWidget()
print(widget.plot([1, 2]).yData.tolist())
"""


def test_pyqtgraph_arrives_later_even_if_every_job_is_cancelled():
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], text=True, timeout=60)
    assert printed.splitlines() == ["False", "[1, 2]"]
