"""Helpers for the system around the package: files, exit statuses, arguments, cores and Ray."""
