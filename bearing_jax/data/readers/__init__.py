"""One file per format. Each has `read(path) -> Contents`; `formats.read` picks among them."""
