from featurebook.cli import main

raise SystemExit(main())
