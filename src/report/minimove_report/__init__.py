"""The parts of the report: result files in, one page out."""
