"""How figures, tables and sentences look, in the lessons and in the report alike."""
