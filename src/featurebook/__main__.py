"""Lets `python -m featurebook` stand in for the command."""

from featurebook.command.cli import main

raise SystemExit(main())
