from heurika.cli import main

main()
