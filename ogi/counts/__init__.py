"""This package reads spreadsheets as people save them."""
