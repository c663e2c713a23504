"""Compares results folders byte for byte."""

import hashlib


def results(folder, *passed_over):
    """A digest of each file in a results folder, so that a failed comparison names the files that differ.

    summary.json is passed over, since it has the speed.
    """
    files = [file for file in folder.rglob("*") if file.is_file() and file.name not in ("summary.json", *passed_over)]
    return {str(file.relative_to(folder)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}
