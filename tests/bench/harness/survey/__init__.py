"""Times every parser, formatter, codec, filter, database mode and command of bulk."""
