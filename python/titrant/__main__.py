from titrant.cli import main

main()
