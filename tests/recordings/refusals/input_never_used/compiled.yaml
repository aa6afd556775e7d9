refused: typed_input_unused
