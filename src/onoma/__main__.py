from onoma.cli import program

program()
