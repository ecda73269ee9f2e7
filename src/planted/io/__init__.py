"""File readers and writers: the only code that opens data files."""
