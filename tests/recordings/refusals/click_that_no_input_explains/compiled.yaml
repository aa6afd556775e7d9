refused: unexplained_choice
