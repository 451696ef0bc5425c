"""Runs inside a kernel, to give each notebook the state that a new kernel would."""

import gc
import os
import sys
import warnings
from contextlib import ExitStack

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sklearn
from IPython.core.interactiveshell import InteractiveShell

# Closing this puts back the libraries' settings as they were before the last notebook.
_earlier_settings = ExitStack()


def reset(working_folder: str, notebook_folder: str) -> None:
    """Forget the last notebook's variables, figures and settings, and prepare for the next."""
    shell = InteractiveShell.instance()
    shell.reset()
    shell.execution_count = 1
    _earlier_settings.close()
    plt.figure()  # the first one sets up the inline backend, which must outlast every notebook
    plt.close("all")
    gc.collect()

    _earlier_settings.enter_context(plt.rc_context())
    _earlier_settings.enter_context(np.printoptions())
    _earlier_settings.enter_context(sklearn.config_context())
    _earlier_settings.enter_context(warnings.catch_warnings())
    _earlier_settings.callback(pd.reset_option, "^display")

    os.chdir(working_folder)
    # Last on the path, so that a seaborn.py beside the notebook cannot hide the real one.
    sys.path.append(notebook_folder)
    _earlier_settings.callback(sys.path.remove, notebook_folder)
