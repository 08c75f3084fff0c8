"""Special functions, random streams and samplers."""
