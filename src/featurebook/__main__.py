from featurebook.command.cli import main

raise SystemExit(main())
