from repodoctor.cli import main

raise SystemExit(main())
