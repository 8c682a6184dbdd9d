"""The contract that this package's methods keep, as checks for the author of any preprocessor."""

from .promises import ContractError
from .running import check_preprocessor, parametrize_with_checks

__all__ = ["ContractError", "check_preprocessor", "parametrize_with_checks"]
