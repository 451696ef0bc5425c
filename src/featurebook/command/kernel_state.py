"""Runs inside a kernel, to give each notebook the state that a new kernel would."""

import os
import sys
import warnings
from contextlib import ExitStack

from IPython.core.interactiveshell import InteractiveShell

# Closing this undoes what the last notebook did to the libraries.
_undo = ExitStack()


def reset(working_folder: str, notebook_folder: str, is_last: bool) -> None:
    """Forget the last notebook's variables, figures and settings, and prepare for the next."""
    _undo.close()
    shell = InteractiveShell.instance()
    shell.reset()
    shell.execution_count = 1
    if not is_last:
        _remember_settings()

    os.chdir(working_folder)
    # Last on the path, so that a seaborn.py beside the notebook cannot hide the real one.
    sys.path.append(notebook_folder)
    _undo.callback(sys.path.remove, notebook_folder)


def _remember_settings() -> None:
    # Imported here, so that a kernel's only notebook waits for no library that it does not use.
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd
    import sklearn

    plt.close(plt.figure())  # the first sets up the inline backend, which must outlast the notebook
    _undo.enter_context(plt.rc_context())
    _undo.enter_context(np.printoptions())
    _undo.enter_context(sklearn.config_context())
    _undo.enter_context(warnings.catch_warnings())
    _undo.callback(pd.reset_option, "^display")
    _undo.callback(plt.close, "all")
