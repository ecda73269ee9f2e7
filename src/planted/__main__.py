from planted.cli import main

main(prog_name="planted")
