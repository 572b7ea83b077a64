from pathsieve.cli.app import main

raise SystemExit(main())
