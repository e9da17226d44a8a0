"""The commands and their flags. Values stay text here; the options' models check them."""
