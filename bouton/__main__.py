from bouton.cli import main

main()
