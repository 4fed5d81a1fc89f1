"""One file's content to dialogs. `detect.read_file` is the way in."""
