"""Test the rules of any Hive engine or move generator against hive-core's."""

from hive_core.verify._check import assert_correct, check
from hive_core.verify._check_moves import check_moves
from hive_core.verify._report import Fault, Report
from hive_core.verify._session import Subject

__all__ = ["Fault", "Report", "Subject", "assert_correct", "check", "check_moves"]
