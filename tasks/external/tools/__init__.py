"""What is particular to the files of one tool."""
