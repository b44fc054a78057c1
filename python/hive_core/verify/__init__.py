"""Differential testing of Hive implementations."""
