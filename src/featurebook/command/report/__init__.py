"""Turn executed notebooks into one HTML page that needs no network and runs no script."""

from featurebook.command.report.page import SweepLink, render_report

__all__ = ["SweepLink", "render_report"]
